#include "rules/match.h"

#include "rules/clues.h"
#include "source/lexer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    DOUBT_REORDERED = 1,   /* parameters, or factors in one extent, in an unusual order */
    DOUBT_NO_FACTOR = 2,   /* a size that the extents do not mention, and so is 1 */
    DOUBT_COINCIDENCE = 2, /* a size that two buffers spell differently */
    DOUBT_NO_LITERAL = 2,  /* the reference has no number where one is usual */
    DOUBT_UNUSUAL = 2,     /* whatever the operation calls so */
    DOUBT_OUT_OF_TURN = 2, /* a module's operators give these integers in another order */
    DOUBT_IGNORED = 3,     /* a scalar parameter has no role */
    DOUBT_LAST_READING = 3 * DOUBT_NO_FACTOR, /* for a form with integer roles */
    MOST_LITERALS = 32,
    STEPS_OF_CONDITIONS = 10, /* what working them out costs, beside the other steps */
    MOST_STEPS = 1000000,     /* ends the search where a great many sizes coincide */
};

/* What one search works from, and has found. Each step below passes on a copy of the match that
 * has one more role filled, so there is nothing to undo. */
struct finder {
    struct arena *arena;
    const struct kernel *kernel;
    struct size extents[KERNEL_MOST_PARAMS]; /* by parameter */
    size_t buffer_count;                     /* without scratch buffers, which need no role */
    double literals[MOST_LITERALS];
    size_t literal_count;
    struct bindings clues;
    struct tokens trace;                  /* empty unless it is a module */
    bool mentioned[FORM_MOST_NUMBER + 1]; /* by the reference or its extents */
    struct size numbers[FORM_MOST_NUMBER + 1];
    struct size integers[KERNEL_MOST_PARAMS]; /* the integer parameters, in their order */
    size_t integer_count;
    int most_doubt; /* of the buffers' roles and sizes */
    size_t steps;
    struct matches found;
};

static bool is_real_scalar(const struct param *param)
{
    return !param_is_buffer(param) && scalar_info[param->type].floating;
}

static bool needs_role(const struct param *param)
{
    return param_is_buffer(param) && param->role != ROLE_SCRATCH;
}

static const char *number_code(struct arena *arena, double number, enum scalar type)
{
    const char *text = arena_printf(arena, "%.15g", number);
    if (strtod(text, NULL) != number)
        text = arena_printf(arena, "%.17g", number);
    return type != SCALAR_F64 && strpbrk(text, ".e") ? arena_printf(arena, "%sf", text) : text;
}

static const char *buffer_code(struct arena *arena, const struct param *param,
                               struct replacements names)
{
    const char *name = words_replace(arena, param->name, names);
    const char *type = scalar_info[param->type].spelling;
    if (param->lanes <= 1 && words_has(param->spelling, type) &&
        !strstr(param->spelling, "volatile"))
        return name;
    return arena_printf(arena, "(%s%s *)%s", param->role == ROLE_IN ? "const " : "", type, name);
}

char *match_call(struct arena *arena, const struct match *match, struct replacements names)
{
    const struct form *form = match->form;
    struct replacements roles = {0};
    for (size_t i = 0; i < form->buffer_count; i++)
        words_add(arena, &roles, form->buffers[i].name,
                  buffer_code(arena, match->buffers[i], names));
    for (size_t i = 0; i < form->sizes.count; i++)
        words_add(arena, &roles, form->sizes.items[i], size_code(arena, &match->sizes[i], names));
    for (size_t i = 0; i < form->scalar_count; i++) {
        struct scalar_source source = match->scalars[i];
        words_add(arena, &roles, form->scalars[i].name,
                  source.param ? words_replace(arena, source.param->name, names)
                               : number_code(arena, source.number, match->type));
    }

    /* What only other forms have is passed as nothing. */
    for (size_t i = 0; i < match->operation->form_count; i++) {
        const struct form *other = &match->operation->forms[i];
        for (size_t j = 0; j < other->buffer_count; j++)
            words_add(arena, &roles, other->buffers[j].name, "NULL");
        for (size_t j = 0; j < other->scalar_count; j++)
            words_add(arena, &roles, other->scalars[j].name, "0");
    }
    return words_replace(arena, form->call, roles);
}

static const char *describe(struct arena *arena, const struct match *match)
{
    struct buffer text = {0};
    buffer_puts(&text, match_call(arena, match, (struct replacements){0}));
    for (size_t i = 0; i < match->form->choices.count; i++) {
        struct binding choice = match->form->choices.items[i];
        if (choice.value)
            buffer_printf(&text, " %s=%lld", choice.name, choice.value);
    }
    return buffer_finish(&text, arena);
}

static bool computes_the_same(const struct match *a, const struct match *b)
{
    const struct form *form = a->form;
    bool same = form == b->form;
    for (size_t i = 0; same && i < form->buffer_count; i++)
        same = a->buffers[i] == b->buffers[i];
    for (size_t i = 0; same && i < form->sizes.count; i++)
        same = size_compare(&a->sizes[i], &b->sizes[i]) != SIZES_DIFFER;
    for (size_t i = 0; same && i < form->scalar_count; i++)
        same = a->scalars[i].param == b->scalars[i].param &&
               a->scalars[i].number == b->scalars[i].number;
    return same;
}

static void keep(struct finder *finder, const struct match *match)
{
    struct matches *found = &finder->found;
    size_t at = 0;
    while (at < found->count && !computes_the_same(&found->items[at], match))
        at++;
    if (at == found->count)
        APPEND(finder->arena, found->items, found->count, *match);
    else if (found->items[at].doubt <= match->doubt)
        return;

    for (; at && found->items[at - 1].doubt > match->doubt; at--)
        found->items[at] = found->items[at - 1];
    found->items[at] = *match;
}

/* Whether one of the first `count` scalar roles has this parameter. */
static bool has_scalar(const struct match *match, size_t count, const struct param *param)
{
    for (size_t i = 0; i < count; i++)
        if (match->scalars[i].param == param)
            return true;
    return false;
}

/* Whether the parameter is a factor of any size. */
static bool has_integer(const struct match *match, const struct size *param)
{
    for (const struct size *size = match->sizes; size < match->sizes + FORM_MOST_ROLES; size++)
        for (size_t i = 0; i < size->count; i++)
            if (text_equal(size->factors[i]->text, param->factors[0]->text))
                return true;
    return false;
}

static void finish(struct finder *finder, struct match match)
{
    for (size_t i = 0; i < finder->kernel->param_count; i++) {
        const struct param *param = &finder->kernel->params[i];
        if (is_real_scalar(param) && !has_scalar(&match, match.form->scalar_count, param))
            match.doubt += DOUBT_IGNORED;
    }
    for (size_t i = 0; i < finder->integer_count; i++)
        match.doubt += has_integer(&match, &finder->integers[i]) ? 0 : DOUBT_IGNORED;
    keep(finder, &match);
}

static void fill_scalars(struct finder *finder, const struct match *match, size_t index);

static void try_scalar(struct finder *finder, struct match match, size_t index,
                       struct scalar_source source, int doubt)
{
    for (size_t i = 0; i < index; i++)
        if (source.param && match.scalars[i].param && match.scalars[i].param > source.param)
            doubt += DOUBT_REORDERED;
    match.scalars[index] = source;
    match.doubt += doubt;
    fill_scalars(finder, &match, index + 1);
}

static void fill_scalars(struct finder *finder, const struct match *match, size_t index)
{
    if (++finder->steps > MOST_STEPS)
        return;
    if (index == match->form->scalar_count) {
        finish(finder, *match);
        return;
    }

    const struct scalar_role *role = &match->form->scalars[index];
    for (size_t i = 0; i < finder->kernel->param_count; i++) {
        const struct param *param = &finder->kernel->params[i];
        if (is_real_scalar(param) && !has_scalar(match, index, param))
            try_scalar(finder, *match, index, (struct scalar_source){.param = param}, 0);
    }
    for (size_t i = 0; role->literal && i < finder->literal_count; i++) {
        double number = finder->literals[i];
        if (number >= role->low && number <= role->high)
            try_scalar(finder, *match, index, (struct scalar_source){.number = number}, 0);
    }
    try_scalar(finder, *match, index, (struct scalar_source){.number = role->otherwise},
               role->literal ? DOUBT_NO_LITERAL : 0);
}

static bool holds(const struct expr *condition, struct bindings names)
{
    long long value;
    struct error undefined; /* a division by a size of 0, say */
    return expr_eval(condition, names, &value, &undefined) && value;
}

/* With constants alone, a great many strides and paddings give a result its extents. But a trace
 * spells them out, in the order that operations list them. */
static bool follows_trace(const struct finder *finder, const struct match *match)
{
    const struct token *at = finder->trace.items, *end = at + finder->trace.count;
    for (size_t i = 0; i < match->form->integer_count; i++) {
        const struct integer_role *role = &match->form->integers[i];
        const struct size *size = &match->sizes[role->size];
        if (size_value(size) == role->plain)
            continue;
        while (at < end && !token_is(at, size->factors[0]->text))
            at++;
        if (at++ == end)
            return false;
    }
    return true;
}

static void check_sizes(struct finder *finder, struct match match)
{
    const struct form *form = match.form;
    match.doubt += finder->trace.count && !follows_trace(finder, &match) ? DOUBT_OUT_OF_TURN : 0;
    match.names = form_names(finder->arena, form, match.sizes, finder->clues);
    for (size_t i = 0; i < form->unusual.count; i++)
        match.doubt += holds(form->unusual.items[i], match.names) ? DOUBT_UNUSUAL : 0;
    for (size_t i = 0; i < form->required.count; i++)
        if (!holds(form->required.items[i], match.names))
            return;
    fill_scalars(finder, &match, 0);
}

/* Whether no requirement fails that can be worked out without the integer roles from `index` on. */
static bool is_hopeful(const struct finder *finder, const struct match *match, size_t index)
{
    struct arena *arena = finder->arena;
    const struct form *form = match->form;
    struct arena_mark mark = arena_mark(arena);
    struct bindings names = form_names(arena, form, match->sizes, finder->clues);
    bool hopeful = true;
    for (size_t i = 0; hopeful && i < form->required.count; i++) {
        bool open = false;
        for (size_t j = index; j < form->integer_count; j++)
            open |= expr_uses(form->required.items[i], form->sizes.items[form->integers[j].size]);
        hopeful = open || holds(form->required.items[i], names);
    }
    arena_rewind(arena, mark);
    return hopeful;
}

static void fill_integers(struct finder *finder, const struct match *match, size_t index);

static void try_integer(struct finder *finder, struct match match, size_t index, struct size size,
                        int doubt)
{
    match.sizes[match.form->integers[index].size] = size;
    match.doubt += doubt;
    fill_integers(finder, &match, index + 1);
}

static void fill_integers(struct finder *finder, const struct match *match, size_t index)
{
    finder->steps += STEPS_OF_CONDITIONS;
    if (finder->steps > MOST_STEPS || !is_hopeful(finder, match, index))
        return;
    if (index == match->form->integer_count) {
        check_sizes(finder, *match);
        return;
    }

    const struct integer_role *role = &match->form->integers[index];
    for (const struct size *param = finder->integers;
         param < finder->integers + finder->integer_count; param++)
        if (size_value(param) >= role->low && !has_integer(match, param))
            try_integer(finder, *match, index, *param, 0);
    for (long long number = role->low; number <= role->high; number++)
        try_integer(finder, *match, index, finder->numbers[number],
                    number == role->plain || finder->mentioned[number] ? 0 : DOUBT_NO_LITERAL);
}

static void fill_buffers(struct finder *finder, const struct match *match, size_t index);

/* Whether an earlier buffer, or an earlier axis of this one, has settled the size of an axis. */
static bool is_settled(const struct form *form, size_t index, size_t axis)
{
    for (size_t i = 0; i <= index; i++)
        for (size_t j = 0; j < (i < index ? form->buffers[i].rank : axis); j++)
            if (form->buffers[i].sizes[j] == form->buffers[index].sizes[axis])
                return true;
    return false;
}

/* `axes` says which of the role's axes each of the buffer's factors belongs to. */
static void try_axes(struct finder *finder, struct match match, size_t index,
                     const struct size *extents, const size_t *axes)
{
    const struct buffer_role *role = &match.form->buffers[index];
    for (size_t axis = 0; axis < role->rank; axis++) {
        struct size size = {0}, *known = &match.sizes[role->sizes[axis]];
        for (size_t i = 0; i < extents->count; i++)
            if (axes[i] == axis)
                size.factors[size.count++] = extents->factors[i];

        if (!is_settled(match.form, index, axis)) {
            *known = size;
            match.doubt += size.count ? 0 : DOUBT_NO_FACTOR;
        }
        enum likeness likeness = size_compare(known, &size);
        if (likeness == SIZES_DIFFER)
            return;
        match.doubt += likeness == SIZES_COINCIDE ? DOUBT_COINCIDENCE : 0;
    }
    for (size_t i = 1; i < extents->count; i++)
        match.doubt += axes[i] < axes[i - 1] ? DOUBT_REORDERED : 0;
    fill_buffers(finder, &match, index + 1);
}

/* Extents keep their order, but the factors of one may come in any: b[n * k] can be k rows of n. */
static void deal_factors(struct finder *finder, const struct match *match, size_t index,
                         size_t *axes, size_t dealt)
{
    const struct size *extents = &finder->extents[match->buffers[index] - finder->kernel->params];
    if (++finder->steps > MOST_STEPS)
        return;
    if (dealt == extents->count) {
        try_axes(finder, *match, index, extents, axes);
        return;
    }

    size_t first = 0;
    for (size_t i = 0; i < dealt; i++)
        if (extents->factors[i]->extent < extents->factors[dealt]->extent && axes[i] > first)
            first = axes[i];
    for (axes[dealt] = first; axes[dealt] < match->form->buffers[index].rank; axes[dealt]++)
        deal_factors(finder, match, index, axes, dealt + 1);
}

static void try_buffer(struct finder *finder, struct match match, size_t index,
                       const struct param *param)
{
    enum scalar type = match.form->buffers[index].type;
    if (type == SCALAR_COUNT && match.type == SCALAR_COUNT)
        match.type = param->type;
    if (param->type != (type == SCALAR_COUNT ? match.type : type))
        return;
    for (size_t i = 0; i < index; i++) {
        if (match.buffers[i] == param)
            return;
        if (match.buffers[i] > param && match.buffers[i]->role == param->role)
            match.doubt += DOUBT_REORDERED;
    }
    match.buffers[index] = param;
    size_t axes[SIZE_MOST_FACTORS] = {0};
    deal_factors(finder, &match, index, axes, 0);
}

static void fill_buffers(struct finder *finder, const struct match *match, size_t index)
{
    if (match->doubt > finder->most_doubt)
        return;
    /* A type of its own is one that differs, so that two forms do not match alike. */
    for (size_t i = 0; i < index; i++)
        if (match->form->buffers[i].type == match->type && match->type != SCALAR_COUNT)
            return;
    if (index == match->form->buffer_count) {
        if (!match->form->integer_count || match->doubt == finder->most_doubt)
            fill_integers(finder, match, 0);
        return;
    }
    for (size_t i = 0; i < finder->kernel->param_count; i++)
        if (finder->kernel->params[i].role == match->form->buffers[index].role)
            try_buffer(finder, *match, index, &finder->kernel->params[i]);
}

static void fill_forms(struct finder *finder, const struct operation *op, bool integers,
                       int most_doubt)
{
    finder->most_doubt = most_doubt;
    for (const struct form *form = op->forms; form < op->forms + op->form_count; form++)
        if (form->buffer_count == finder->buffer_count && (form->integer_count > 0) == integers)
            fill_buffers(finder,
                         &(struct match){.operation = op, .form = form, .type = SCALAR_COUNT}, 0);
}

/* Integer roles multiply the work, so they go to the plainest readings of the extents first, and
 * to much stranger ones only while nothing has been found. */
static void fill_operation(struct finder *finder, const struct operation *op)
{
    finder->steps = 0;
    fill_forms(finder, op, false, INT_MAX);
    size_t before = finder->found.count;
    for (int doubt = 0, last = DOUBT_LAST_READING; doubt <= last; doubt++) {
        fill_forms(finder, op, true, doubt);
        if (finder->found.count > before && last > doubt + DOUBT_REORDERED)
            last = doubt + DOUBT_REORDERED;
    }
}

/* A module's trace has every number that takes part, PyTorch's defaults too, and no other. */
static const char *code_of(const struct kernel *kernel)
{
    return kernel->trace ? kernel->trace : kernel->slice;
}

static void find_literals(struct finder *finder)
{
    struct tokens tokens = lexer_split(finder->arena, code_of(finder->kernel));
    for (size_t i = 0; i < tokens.count && finder->literal_count < MOST_LITERALS; i++) {
        const char *text = tokens.items[i].text;
        if (tokens.items[i].kind != TOKEN_NUMBER ||
            !strpbrk(text, strpbrk(text, "xX") ? "pP" : ".eE"))
            continue;
        double number = strtod(text, NULL);
        size_t at = 0;
        while (at < finder->literal_count && finder->literals[at] != number)
            at++;
        if (at == finder->literal_count)
            finder->literals[finder->literal_count++] = number;
    }
}

static void find_mentions(struct finder *finder, const char *code)
{
    struct tokens tokens = lexer_split(finder->arena, code);
    for (size_t i = 0; i < tokens.count; i++) {
        unsigned long long number = strtoull(tokens.items[i].text, NULL, 0);
        if (tokens.items[i].kind == TOKEN_NUMBER && number <= FORM_MOST_NUMBER)
            finder->mentioned[number] = true;
    }
}

static void find_integers(struct finder *finder, const struct shape *shape)
{
    const struct kernel *kernel = finder->kernel;
    for (int number = 0; number <= FORM_MOST_NUMBER; number++)
        finder->numbers[number] = size_of_number(finder->arena, number);
    find_mentions(finder, code_of(kernel));
    for (size_t i = 0; i < kernel->param_count; i++) {
        const struct param *param = &kernel->params[i];
        if (!param_is_buffer(param) && !is_real_scalar(param))
            finder->integers[finder->integer_count++] =
                size_of_param(finder->arena, kernel, shape, param);
        for (size_t j = 0; j < finder->extents[i].count; j++)
            find_mentions(finder, finder->extents[i].factors[j]->text);
    }
}

struct matches match_find(struct arena *arena, const struct kernel *kernel,
                          const struct shape *shape, const struct operation *operations,
                          size_t operation_count)
{
    struct finder finder = {.arena = arena, .kernel = kernel};
    if (kernel->trace)
        finder.trace = lexer_split_code(arena, kernel->trace);
    finder.clues =
        kernel->trace ? clues_of_trace(arena, finder.trace) : clues_find(arena, kernel->slice);
    for (size_t i = 0; i < kernel->param_count; i++) {
        if (!needs_role(&kernel->params[i]))
            continue;
        if (!size_of_buffer(arena, kernel, shape, &kernel->params[i], &finder.extents[i]))
            return finder.found;
        finder.buffer_count++;
    }
    find_literals(&finder);
    find_integers(&finder, shape);

    for (const struct operation *op = operations; op < operations + operation_count; op++)
        fill_operation(&finder, op);
    for (size_t i = 0; i < finder.found.count; i++)
        finder.found.items[i].text = describe(arena, &finder.found.items[i]);
    return finder.found;
}
