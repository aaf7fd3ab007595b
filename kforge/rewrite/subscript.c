/* Each index becomes a polynomial in the sizes, and in one name for each counted loop that counts
 * its rounds from 0. */
#include "rewrite/subscript.h"

#include "rewrite/counted.h"
#include "rewrite/effects.h"
#include "rewrite/origin.h"
#include "rewrite/polynomial.h"
#include "rewrite/print.h"
#include "rewrite/value.h"

#include <math.h>

enum { USUAL_TRIPS = 16 };

struct round {
    const struct node *loop;
    const char *name;
    struct polynomial counter; /* its value in this round */
    struct polynomial last;    /* no round has a higher number */
};

struct subscript {
    const struct node *node;
    const char *pointer; /* NULL if unknown */
    struct polynomial index;
    bool writes;
};

struct survey {
    struct program program; /* with an arena of the survey's own */
    struct arena *arena;
    const struct function *entry;
    struct node *loop;
    struct bindings certain, least;
    struct round *rounds; /* outer ones first */
    size_t round_count;
    struct subscript *items;
    size_t count;
};

static const struct polynomial unknown = {.unknown = true};

static bool is_declared_in(const struct node *piece, const char *name)
{
    bool found = node_is(piece, NODE_DECLARE, name);
    for (size_t i = 0; !found && i < piece->count; i++)
        found = is_declared_in(piece->kids[i], name);
    return found;
}

static bool stays_the_same(const struct survey *survey, const struct node *expression)
{
    struct nodes names = node_find(survey->arena, expression, NODE_NAME);
    for (size_t i = 0; i < names.count; i++)
        if (is_declared_in(survey->loop, names.items[i]->text) ||
            effects_changes(&survey->program, survey->loop, names.items[i]->text))
            return false;
    return effects_is_arithmetic(&survey->program, expression);
}

static struct polynomial read_index(const struct survey *survey, const struct node *node)
{
    const struct program *program = &survey->program;
    struct arena *arena = survey->arena;
    long long value;
    if (value_of(program, node, survey->certain, &value))
        return polynomial_number(arena, value);
    for (size_t i = 0; i < survey->round_count; i++)
        if (node_is(node, NODE_NAME, survey->rounds[i].name))
            return survey->rounds[i].counter;
    if (value_kind(program, survey->entry, node) >= NUMBER_FLOAT)
        return unknown;
    if (node->kind == NODE_CAST && value_is_integer_type(program, node->type))
        return read_index(survey, node->kids[0]);
    if (node_is(node, NODE_PREFIX, "+ -"))
        return polynomial_add(arena, (struct polynomial){0}, *node->text == '-' ? -1 : 1,
                              read_index(survey, node->kids[0]));
    if (node_is(node, NODE_BINARY, "+ - *")) {
        struct polynomial a = read_index(survey, node->kids[0]),
                          b = read_index(survey, node->kids[1]);
        return *node->text == '*' ? polynomial_multiply(arena, a, b)
                                  : polynomial_add(arena, a, *node->text == '-' ? -1 : 1, b);
    }
    return stays_the_same(survey, node) ? polynomial_name(arena, print_operand(arena, node))
                                        : unknown;
}

static struct polynomial read_value(const struct survey *survey, const struct node *node)
{
    return read_index(survey, value_inline(&survey->program, survey->entry, node));
}

static void add_round(struct survey *survey, struct node *loop)
{
    struct arena *arena = survey->arena;
    struct counted counted;
    double step, span;
    if (!counted_read(&survey->program, survey->entry, loop, &counted) || !counted.declares ||
        !polynomial_value(read_value(survey, counted.step), (struct bindings){0}, &step) ||
        step < 1)
        return;
    struct polynomial start = read_value(survey, counted.start);
    struct polynomial last = polynomial_add(arena, read_value(survey, counted.bound), -1, start);
    last = polynomial_add(arena, last, -!counted.inclusive, polynomial_number(arena, 1));
    if (polynomial_value(last, (struct bindings){0}, &span) && span > 0)
        last = polynomial_number(arena, (long long)(span / step));
    struct polynomial counter =
        polynomial_add(arena, start, (long long)step, polynomial_name(arena, counted.counter));
    APPEND(arena, survey->rounds, survey->round_count,
           (struct round){loop, counted.counter, counter, last});
    bindings_add(arena, &survey->least, counted.counter, 0);
}

/* Sets the subscript's pointer, and adds the offset from it to its index. */
static bool read_address(const struct survey *survey, const struct node *node,
                         struct subscript *subscript)
{
    const struct program *program = &survey->program;
    if (node->kind == NODE_NAME) {
        subscript->pointer = node->text;
        return stays_the_same(survey, node);
    }
    const char *base = effects_base(program, survey->entry, node);
    if (base && node->kind == NODE_CAST)
        return text_equal(value_plain_type(program, node->type),
                          value_plain_type(
                              program, function_variable(program, survey->entry, base)->type)) &&
               read_address(survey, node->kids[0], subscript);
    if (!base || !node_is(node, NODE_BINARY, "+ -"))
        return false;
    subscript->index = polynomial_add(survey->arena, subscript->index, *node->text == '-' ? -1 : 1,
                                      read_index(survey, node->kids[1]));
    return read_address(survey, node->kids[0], subscript);
}

/* A part of an element, as in `p[i].v[k]`, counts as the whole element. */
static void add_subscript(struct survey *survey, const struct access *access)
{
    const struct program *program = &survey->program;
    const struct node *root =
        access->root ? function_variable(program, survey->entry, access->root) : NULL;
    if (root && root->count > 1 && is_declared_in(survey->loop, root->text) &&
        !(access->writes && word_within(root->type, "static")))
        return;
    const struct node *element = NULL;
    for (const struct node *at = value_inline(program, survey->entry, access->node);
         at->kind == NODE_INDEX || at->kind == NODE_MEMBER || node_is(at, NODE_PREFIX, "*");
         at = at->kids[0])
        element = at->kind == NODE_MEMBER ? element : at;

    struct subscript subscript = {.node = access->node, .writes = access->writes};
    if (element && element->kind == NODE_INDEX)
        subscript.index = read_index(survey, element->kids[1]);
    if (access->escapes || !element || !read_address(survey, element->kids[0], &subscript)) {
        subscript.pointer = access->root;
        subscript.index = unknown;
    }
    APPEND(survey->arena, survey->items, survey->count, subscript);
}

/* The caller frees its arena. */
static struct survey survey_of(const struct program *program, const struct function *entry,
                               struct node *loop)
{
    struct survey survey = {
        .program = *program, .arena = arena_new(), .entry = entry, .loop = loop};
    survey.program.arena = survey.arena;
    survey.certain = value_scalars(&survey.program, VALUES_CERTAIN);
    for (size_t i = 0; i < program->kernel->param_count; i++) {
        const struct param *param = &program->kernel->params[i];
        struct value low, high;
        struct error ignored;
        if (param->freedom == FREEDOM_VARIED && !param_is_buffer(param) && param->bounds.low &&
            param->bounds.low->kind == EXPR_NUMBER &&
            !effects_changes(&survey.program, entry->body, param->name) &&
            shape_bounds(program->kernel, program->shape, param, &low, &high, &ignored))
            bindings_add(survey.arena, &survey.least, param->name, low.integer);
    }
    struct nodes loops = node_find(survey.arena, loop, NODE_FOR);
    for (size_t i = 0; i < loops.count; i++)
        add_round(&survey, loops.items[i]);
    struct accesses all = effects_accesses(&survey.program, entry, loop);
    for (size_t i = 0; i < all.count; i++)
        add_subscript(&survey, &all.items[i]);
    return survey;
}

static struct polynomial times(const struct survey *survey, long long factor, struct polynomial sum)
{
    return polynomial_add(survey->arena, (struct polynomial){0}, factor, sum);
}

static bool is_natural(const struct survey *survey, struct polynomial sum)
{
    return polynomial_is_natural(survey->arena, sum, survey->least);
}

static bool exceeds(const struct survey *survey, struct polynomial a, struct polynomial b)
{
    b = polynomial_add(survey->arena, b, 1, polynomial_number(survey->arena, 1));
    return is_natural(survey, polynomial_add(survey->arena, a, -1, b));
}

/* No less than the sum in any round of any of the loops. */
static struct polynomial highest(const struct survey *survey, struct polynomial sum)
{
    for (size_t i = survey->round_count; i--;) {
        const struct round *round = &survey->rounds[i];
        struct polynomial slope = polynomial_slope(survey->arena, sum, round->name);
        bool falls = is_natural(survey, times(survey, -1, slope));
        if (!falls && !is_natural(survey, slope))
            return unknown;
        sum = polynomial_with(survey->arena, sum, round->name,
                              falls ? (struct polynomial){0} : round->last);
    }
    return sum;
}

/* With the loops from `first` to before `end` in their first rounds. */
static struct polynomial at_start(const struct survey *survey, struct polynomial sum, size_t first,
                                  size_t end)
{
    for (size_t i = first; i < end; i++)
        sum = polynomial_with(survey->arena, sum, survey->rounds[i].name, (struct polynomial){0});
    return sum;
}

/* Whether `a` and `b`, each in any rounds of its own, differ by less than `limit`. */
static bool are_within(const struct survey *survey, struct polynomial a, struct polynomial b,
                       struct polynomial limit)
{
    struct polynomial sides[] = {a, b};
    for (size_t i = 0; i < 2; i++)
        if (!exceeds(survey, limit,
                     polynomial_add(survey->arena, highest(survey, sides[i]), 1,
                                    highest(survey, times(survey, -1, sides[!i])))))
            return false;
    return true;
}

static struct polynomial magnitude(const struct survey *survey, struct polynomial sum)
{
    return is_natural(survey, sum) ? sum : times(survey, -1, sum);
}

/* Rounds keep apart as rows do, if a step is more than all that inner loops add; or as columns do,
 * if that holds modulo an inner loop's step, and all the rounds together stay within that. */
static bool keep_apart(const struct survey *survey, struct polynomial a, struct polynomial b)
{
    struct arena *arena = survey->arena;
    const struct round *own = survey->rounds;
    size_t all = survey->round_count;
    struct polynomial slope = polynomial_slope(arena, a, own->name),
                      step = magnitude(survey, slope);
    if (!polynomial_is_zero(
            polynomial_add(arena, slope, -1, polynomial_slope(arena, b, own->name))) ||
        !polynomial_is_zero(polynomial_add(arena, slope, -1, at_start(survey, slope, 0, all))))
        return false;
    struct polynomial base = at_start(survey, b, 0, all);
    a = polynomial_add(arena, at_start(survey, a, 0, 1), -1, base);
    b = polynomial_add(arena, at_start(survey, b, 0, 1), -1, base);
    if (are_within(survey, a, b, step))
        return true;

    for (size_t i = 1; i < all; i++) {
        struct polynomial pitch = magnitude(survey, polynomial_slope(arena, a, own[i].name));
        if (pitch.count != 1 ||
            !polynomial_is_zero(polynomial_add(arena, pitch, -1, at_start(survey, pitch, 0, all))))
            continue;
        struct polynomial near_a = polynomial_reduce(arena, a, *pitch.terms);
        struct polynomial near_b = polynomial_reduce(arena, b, *pitch.terms);
        struct polynomial room =
            polynomial_add(arena, pitch, -1, polynomial_multiply(arena, step, own->last));
        if (are_within(survey, near_a, near_b, step) && are_within(survey, near_a, near_b, room))
            return true;
    }
    return false;
}

static bool can_meet(const struct survey *survey, const struct subscript *write,
                     const struct subscript *other)
{
    /* A helper may read a global without a sign of it in the call. */
    if (!write->pointer || !other->pointer ||
        !function_variable(&survey->program, survey->entry, write->pointer))
        return true;
    enum kinship kinship =
        origin_compare(&survey->program, survey->entry, write->pointer, other->pointer);
    return kinship == KIN_UNKNOWN ||
           (kinship == KIN_ALIGNED && !keep_apart(survey, write->index, other->index));
}

bool subscripts_are_apart(const struct program *program, const struct function *entry,
                          struct node *loop)
{
    struct survey survey = survey_of(program, entry, loop);
    bool apart = survey.round_count && survey.rounds->loop == loop;
    for (size_t i = 0; apart && i < survey.count * survey.count; i++) {
        const struct subscript *write = &survey.items[i / survey.count];
        struct arena_mark mark = arena_mark(survey.arena);
        apart = !write->writes || !can_meet(&survey, write, &survey.items[i % survey.count]);
        arena_rewind(survey.arena, mark);
    }
    arena_free(survey.arena);
    return apart;
}

/* How often the access is made. A write counts twice, as its line is read too. */
static double weight_of(const struct survey *survey, const struct subscript *subscript,
                        struct bindings typical)
{
    double weight = subscript->writes ? 2 : 1, last;
    for (size_t i = 0; i < survey->round_count; i++)
        if (nodes_has(node_all(survey->arena, survey->rounds[i].loop), subscript->node))
            weight *= polynomial_value(survey->rounds[i].last, typical, &last) ? fmax(last + 1, 1)
                                                                               : USUAL_TRIPS;
    return weight;
}

double subscripts_scatter(const struct program *program, const struct function *entry,
                          struct node *outer, const struct node *loop)
{
    struct survey survey = survey_of(program, entry, outer);
    struct bindings typical = value_scalars(&survey.program, VALUES_TYPICAL);
    double sum = 0, weights = 0;
    for (const struct subscript *at = survey.items; at < survey.items + survey.count; at++) {
        double weight = weight_of(&survey, at, typical), stride;
        if (!polynomial_value(
                polynomial_slope(survey.arena, at->index, loop->kids[FOR_START]->text), typical,
                &stride))
            stride = SCATTER_WORST;
        sum += weight * fmin(fabs(stride), SCATTER_WORST);
        weights += weight;
    }
    arena_free(survey.arena);
    return weights > 0 ? sum / weights : 0;
}
