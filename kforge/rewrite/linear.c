#include "rewrite/linear.h"

#include "rewrite/effects.h"
#include "rewrite/print.h"
#include "rewrite/value.h"

#include <stdlib.h>
#include <string.h>

/* Products stay below this, so that sums of them cannot overflow. */
static const double LARGEST = 1e12;

struct linear linear_number(long long number)
{
    return (struct linear){.constant = number};
}

static long long product(long long a, long long b)
{
    return (long long)((unsigned long long)a * (unsigned long long)b);
}

struct linear linear_add(struct arena *arena, struct linear a, long long times, struct linear b)
{
    struct linear sum = {.constant = a.constant + product(times, b.constant)};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count ? 1 : j == b.count ? -1 : strcmp(a.terms[i].text, b.terms[j].text);
        struct term term = order <= 0 ? a.terms[i] : b.terms[j];
        term.factor = order <= 0 ? a.terms[i++].factor : 0;
        term.factor += order >= 0 ? product(times, b.terms[j++].factor) : 0;
        if (term.factor)
            APPEND(arena, sum.terms, sum.count, term);
    }
    return sum;
}

static bool can_scale(struct linear sum, struct linear by)
{
    double size = (double)llabs(sum.constant);
    for (size_t i = 0; i < sum.count; i++)
        size += (double)llabs(sum.terms[i].factor);
    return !by.count && size * (double)llabs(by.constant) < LARGEST;
}

static bool keeps_value(const struct program *program, const struct function *function,
                        const struct node *cast)
{
    const char *base = effects_base(program, function, cast->kids[0]);
    if (base)
        return text_equal(
            value_plain_type(program, cast->type),
            value_plain_type(program, function_variable(program, function, base)->type));
    return value_is_integer_type(program, cast->type) &&
           value_kind(program, function, cast->kids[0]) < NUMBER_FLOAT;
}

static struct linear read(const struct program *program, const struct function *function,
                          const struct node *node)
{
    struct arena *arena = program->arena;
    struct linear zero = {0};
    long long value;
    if (value_of(program, node, (struct bindings){0}, &value))
        return linear_number(value);
    if (node->kind == NODE_CAST && keeps_value(program, function, node))
        return read(program, function, node->kids[0]);
    if (node_is(node, NODE_PREFIX, "+ -"))
        return linear_add(arena, zero, *node->text == '-' ? -1 : 1,
                          read(program, function, node->kids[0]));
    if (node_is(node, NODE_BINARY, "+ - * <<")) {
        struct linear a = read(program, function, node->kids[0]);
        struct linear b = read(program, function, node->kids[1]);
        if (word_among(node->text, "+ -"))
            return linear_add(arena, a, *node->text == '-' ? -1 : 1, b);
        bool shifts = *node->text == '<';
        bool scales = !shifts || (b.constant >= 0 && b.constant < 31);
        b.constant = shifts && scales ? 1LL << b.constant : b.constant;
        if (scales && can_scale(a, b))
            return linear_add(arena, zero, b.constant, a);
        if (!shifts && can_scale(b, a))
            return linear_add(arena, zero, a.constant, b);
    }
    APPEND(arena, zero.terms, zero.count, (struct term){print_operand(arena, node), node, 1});
    return zero;
}

struct linear linear_of(const struct program *program, const struct function *function,
                        const struct node *expression)
{
    return read(program, function, value_inline(program, function, expression));
}

struct linear linear_of_address(const struct program *program, const struct function *function,
                                const struct node *element)
{
    struct linear sum = {0};
    for (size_t i = 0; i < element->count; i++)
        sum = linear_add(program->arena, sum, 1, linear_of(program, function, element->kids[i]));
    return sum;
}

long long linear_factor(struct linear sum, const char *name)
{
    for (size_t i = 0; i < sum.count; i++)
        if (text_equal(sum.terms[i].text, name))
            return sum.terms[i].factor;
    return 0;
}

bool linear_uses(struct linear sum, const char *name)
{
    for (size_t i = 0; i < sum.count; i++)
        if (node_uses(sum.terms[i].atom, name))
            return true;
    return false;
}

struct linear linear_with(struct arena *arena, struct linear sum, const char *name,
                          struct linear value)
{
    struct linear rest = linear_number(sum.constant);
    for (size_t i = 0; i < sum.count; i++)
        if (!text_equal(sum.terms[i].text, name))
            APPEND(arena, rest.terms, rest.count, sum.terms[i]);
    return linear_add(arena, rest, linear_factor(sum, name), value);
}

const char *linear_text(struct arena *arena, struct linear sum, bool wide)
{
    struct buffer out = {0};
    for (const struct term *term = sum.terms; term < sum.terms + sum.count; term++) {
        bool first = term == sum.terms;
        buffer_puts(&out, term->factor < 0 ? (first ? "-" : " - ") : first ? "" : " + ");
        if (llabs(term->factor) != 1)
            buffer_printf(&out, "%lld * ", llabs(term->factor));
        buffer_printf(&out, "%s%s", wide ? "(long long)" : "", term->text);
    }
    if (!sum.count)
        buffer_printf(&out, "%lld%s", sum.constant, wide ? "LL" : "");
    else if (sum.constant)
        buffer_printf(&out, " %c %lld", sum.constant < 0 ? '-' : '+', llabs(sum.constant));
    return buffer_finish(&out, arena);
}

bool linear_value(const struct program *program, struct linear sum, struct bindings names,
                  long long *value)
{
    *value = sum.constant;
    for (size_t i = 0; i < sum.count; i++) {
        long long atom;
        if (!value_of(program, sum.terms[i].atom, names, &atom) ||
            !can_scale(linear_number(atom), linear_number(sum.terms[i].factor)))
            return false;
        *value += atom * sum.terms[i].factor;
    }
    return true;
}
