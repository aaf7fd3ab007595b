#include "scan/tuning.h"

#include "scan/constant.h"
#include "scan/own_knob.h"
#include "source/directive.h"

#include <limits.h>

enum { MOST_THREADS = 1024 };

/* What becomes of a knob's name in an expression. The file's other constants become numbers. */
enum form {
    FORM_PLAIN, /* the reference's value */
    FORM_KEPT,  /* the name */
    FORM_OPEN,  /* its macro */
};

static const struct own_knob *find_knob(const struct tuning *tuning, const char *name)
{
    for (size_t i = 0; i < tuning->annotation->knobs.count; i++)
        if (text_equal(tuning->knobs[i].mention->name, name))
            return &tuning->knobs[i];
    return NULL;
}

static const struct expr *in_form(struct tuning *tuning, const struct expr *expr, enum form form)
{
    struct expr *copy = arena_alloc(tuning->arena, 1, sizeof *copy);
    *copy = *expr;
    for (size_t i = 0; i < expr->operand_count; i++)
        copy->operands[i] = in_form(tuning, expr->operands[i], form);
    if (expr->kind != EXPR_NAME)
        return copy;

    const struct own_knob *knob = find_knob(tuning, expr->name);
    long long value;
    if (knob && form == FORM_OPEN)
        copy->name = knob->macro;
    if (kernel_param(tuning->kernel, expr->name) ||
        (form != FORM_PLAIN && strings_has(tuning->swayed, expr->name)))
        return copy;
    if (constant_of_name(tuning->view, expr->name, &value))
        return expr_number(tuning->arena, value, expr->where);
    return knob && knob->kind == KNOB_UNDEFINED
               ? expr_number(tuning->arena, knob->first, expr->where)
               : copy;
}

/* The first name in the expression that is, or is made of, a knob; NULL if there is none. */
static const struct expr *find_swayed(const struct tuning *tuning, const struct expr *expr,
                                      bool knobs_too)
{
    if (expr && expr->kind == EXPR_NAME)
        return strings_has(tuning->swayed, expr->name) &&
                       (knobs_too || !find_knob(tuning, expr->name))
                   ? expr
                   : NULL;
    const struct expr *found = NULL;
    for (size_t i = 0; expr && i < expr->operand_count && !found; i++)
        found = find_swayed(tuning, expr->operands[i], knobs_too);
    return found;
}

/* The name that the #define or the `NAME = ...` at `at` defines, if a knob goes into it. */
static const char *swayed_at(const struct tuning *tuning, const struct token *at)
{
    const struct token *macro = directive_macro(at), *name = macro ? macro : at;
    if (!macro && (at->kind != TOKEN_NAME || !token_is(at + 1, "=")))
        return NULL;
    int depth = 0;
    for (at = name + 1; at->text && at->kind != TOKEN_DIRECTIVE_END; at++) {
        depth += token_is(at, "(") - token_is(at, ")");
        if (!macro && (depth < 0 || token_is_any(at, depth ? "; }" : ", ; }")))
            break;
        if (strings_has(tuning->swayed, at->text))
            return name->text;
    }
    return NULL;
}

static void list_swayed(struct tuning *tuning)
{
    for (size_t known = 0; known < tuning->swayed.count;) {
        known = tuning->swayed.count;
        for (const struct token *at = tuning->view->inlined->tokens.items; at->text; at++) {
            const char *name = swayed_at(tuning, at);
            long long value;
            if (name && !strings_has(tuning->swayed, name) && !kernel_param(tuning->kernel, name) &&
                constant_of_name(tuning->view, name, &value))
                strings_add(tuning->arena, &tuning->swayed, name);
        }
    }
}

/* Appends " NAME=V,V,...". */
static bool print_knob(struct tuning *tuning, struct own_knob *knob, struct buffer *out)
{
    const struct mention *mention = knob->mention;
    buffer_printf(out, " %s=", knob->macro);
    for (size_t i = 0; i < mention->rank; i++) {
        long long value;
        struct error ignored;
        if (!expr_eval(in_form(tuning, mention->extents[i], FORM_KEPT), (struct bindings){0},
                       &value, &ignored) ||
            value < INT_MIN || value > INT_MAX)
            return error_at(tuning->err, mention->extents[i]->where,
                            "each value of '%s' must be a constant that fits an int",
                            mention->name);
        knob->first = i ? knob->first : value;
        buffer_printf(out, "%s%lld", i ? "," : "", value);
    }
    return true;
}

static bool read_knobs(struct tuning *tuning)
{
    struct mentions given = tuning->annotation->knobs;
    tuning->knobs = arena_alloc(tuning->arena, given.count, sizeof *tuning->knobs);
    for (size_t i = 0; i < given.count; i++) {
        const struct param *param = kernel_param(tuning->kernel, given.items[i].name);
        if (param && (param_is_buffer(param) || scalar_info[param->type].floating))
            return error_at(tuning->err, given.items[i].where,
                            "'%s' is no integer, so it cannot be a knob", param->name);
        tuning->knobs[i] =
            own_knob_find(tuning->arena, tuning->view, tuning->kernel, &given.items[i]);
        strings_add(tuning->arena, &tuning->swayed, given.items[i].name);
    }

    struct buffer line = {0};
    bool ok = true;
    buffer_puts(&line, "// tune");
    for (size_t i = 0; ok && i < given.count; i++) {
        struct error why;
        ok = print_knob(tuning, &tuning->knobs[i], &line) &&
             (knobs_parse(tuning->arena, line.data, "", &tuning->space, &why) ||
              error_at(tuning->err, given.items[i].where, "%s", why.message));
    }
    buffer_free(&line);
    return ok;
}

/* Callers allocate the buffers and choose the sizes, and know nothing of a winner's setting. */
static bool check_unswayed(struct tuning *tuning, struct mentions mentions)
{
    for (size_t i = 0; i < mentions.count; i++) {
        const struct mention *mention = &mentions.items[i];
        const struct expr *found = find_swayed(tuning, mention->low.expr, true);
        found = found ? found : find_swayed(tuning, mention->high.expr, true);
        for (size_t axis = 0; axis < mention->rank && !found; axis++)
            found = find_swayed(tuning, mention->extents[axis], true);
        if (found)
            return error_at(tuning->err, found->where,
                            "'%s' changes with the knobs, so '%s' cannot depend on it", found->name,
                            mention->name);
    }
    return true;
}

static struct mentions copy_of(struct arena *arena, struct mentions mentions)
{
    struct mentions copy = {.where = mentions.where};
    for (size_t i = 0; i < mentions.count; i++)
        APPEND(arena, copy.items, copy.count, mentions.items[i]);
    return copy;
}

/* A setting is chosen for one value of each scalar that has a say in it. */
static bool fix(struct tuning *tuning, struct annotation *plain, const char *name,
                struct location where)
{
    if (mentions_find(plain->varied, name))
        return error_at(tuning->err, where,
                        "'%s' cannot vary and be tied to the knobs too; give each of its values a "
                        "'shape' line",
                        name);
    APPEND(tuning->arena, plain->fixed.items, plain->fixed.count,
           (struct mention){.name = name, .where = where});
    return true;
}

static bool fix_names(struct tuning *tuning, struct annotation *plain, const struct expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!fix_names(tuning, plain, expr->operands[i]))
            return false;
    if (expr->kind != EXPR_NAME || find_knob(tuning, expr->name))
        return true;
    const struct param *param = kernel_param(tuning->kernel, expr->name);
    if (param && !param_is_buffer(param) && !scalar_info[param->type].floating)
        return fix(tuning, plain, expr->name, expr->where);
    return error_at(tuning->err, expr->where,
                    strings_has(tuning->swayed, expr->name)
                        ? "'%s' is made of knobs; write this condition with the knobs themselves"
                        : "'%s' is no knob, no integer parameter and no integer constant",
                    expr->name);
}

static void require(struct tuning *tuning, const struct expr *condition)
{
    APPEND(tuning->arena, tuning->space.requirements, tuning->space.requirement_count,
           in_form(tuning, condition, FORM_OPEN));
}

static bool sort_requirements(struct tuning *tuning, struct annotation *plain)
{
    plain->requirements = NULL;
    plain->requirement_count = 0;
    for (size_t i = 0; i < tuning->annotation->requirement_count; i++) {
        const struct expr *condition = tuning->annotation->requirements[i];
        if (!find_swayed(tuning, condition, true))
            APPEND(tuning->arena, plain->requirements, plain->requirement_count, condition);
        else if (fix_names(tuning, plain, in_form(tuning, condition, FORM_KEPT)))
            require(tuning, condition);
        else
            return false;
    }
    return true;
}

static bool settle_knob(struct tuning *tuning, struct annotation *plain,
                        const struct own_knob *knob)
{
    struct arena *arena = tuning->arena;
    struct mention value = {.name = knob->mention->name, .where = knob->mention->where};
    if (knob->kind == KNOB_UNDEFINED)
        strings_add(arena, &tuning->kernel->flags,
                    arena_printf(arena, "-D%s=%lld", value.name, knob->first));
    if (knob->kind != KNOB_PARAMETER)
        return true;
    value.low = (struct amount){expr_number(arena, knob->first, value.where), 0, value.where};
    for (struct mentions *shape = plain->shapes; shape < plain->shapes + plain->shape_count;
         shape++)
        if (!mentions_find(*shape, value.name))
            APPEND(arena, shape->items, shape->count, value);
    return fix(tuning, plain, value.name, value.where);
}

static void put_in_form(struct tuning *tuning, struct mention *dimensions, enum form form)
{
    const struct mention *given =
        dimensions->name ? mentions_find(tuning->annotation->launch, dimensions->name) : NULL;
    if (!given)
        return;
    dimensions->extents = arena_alloc(tuning->arena, given->rank, sizeof(const struct expr *));
    for (size_t i = 0; i < given->rank; i++)
        dimensions->extents[i] = in_form(tuning, given->extents[i], form);
}

/* Gives `plain` and the kernel lists of their own, which may then grow. */
static void unshare_lists(struct tuning *tuning, struct annotation *plain)
{
    struct arena *arena = tuning->arena;
    const struct annotation *given = tuning->annotation;
    struct strings flags = {0};
    strings_add_all(arena, &flags, tuning->kernel->flags);
    tuning->kernel->flags = flags;
    plain->fixed = copy_of(arena, given->fixed);
    plain->launch = copy_of(arena, given->launch);
    plain->shape_count = given->shape_count ? given->shape_count : 1;
    plain->shapes = arena_alloc(arena, plain->shape_count, sizeof *plain->shapes);
    plain->shapes->where = given->where;
    for (size_t i = 0; i < given->shape_count; i++)
        plain->shapes[i] = copy_of(arena, given->shapes[i]);
}

bool tuning_read(struct tuning *tuning, struct annotation *plain)
{
    const struct annotation *given = tuning->annotation;
    *plain = *given;
    if (!given->knobs.count)
        return true;
    if (tuning->view->language == LANGUAGE_CXX)
        return error_at(tuning->err, given->knobs.where,
                        "knobs need a reference in C or CUDA, as winners are written in those");
    if (!read_knobs(tuning))
        return false;
    list_swayed(tuning);
    unshare_lists(tuning, plain);
    bool ok = check_unswayed(tuning, given->buffers) && check_unswayed(tuning, given->varied) &&
              sort_requirements(tuning, plain);
    for (size_t i = 0; ok && i < given->shape_count; i++)
        ok = check_unswayed(tuning, given->shapes[i]);
    for (size_t i = 0; ok && i < given->knobs.count; i++)
        ok = settle_knob(tuning, plain, &tuning->knobs[i]);
    for (size_t i = 0; i < plain->launch.count; i++)
        put_in_form(tuning, &plain->launch.items[i], FORM_PLAIN);
    tuning->kernel->tuning = knobs_lines(tuning->arena, &tuning->space, "");
    return ok;
}

static const struct expr *combine(struct arena *arena, const struct expr *left, const char *sign,
                                  const struct expr *right)
{
    struct expr *both = arena_alloc(arena, 1, sizeof *both);
    *both = (struct expr){.kind = EXPR_OPERATOR,
                          .name = sign,
                          .operands = {left, right},
                          .operand_count = 2,
                          .where = left->where};
    return both;
}

void tuning_keep_in_launch(struct tuning *tuning, struct launch *launch)
{
    struct arena *arena = tuning->arena;
    if (!tuning->knobs)
        return;
    put_in_form(tuning, &launch->grid, FORM_KEPT);
    put_in_form(tuning, &launch->block, FORM_KEPT);
    put_in_form(tuning, &launch->shared, FORM_KEPT);
    if (launch->shared.rank && find_swayed(tuning, launch->shared.extents[0], true))
        launch->most_shared = INT_MAX;

    /* No trial is spent on a block that cannot be launched. */
    const struct expr *threads = launch->block.extents[0];
    for (size_t i = 1; i < launch->block.rank; i++)
        threads = combine(arena, threads, "*", launch->block.extents[i]);
    if (find_swayed(tuning, threads, true) && !find_swayed(tuning, threads, false))
        require(tuning,
                combine(arena, threads, "<=", expr_number(arena, MOST_THREADS, threads->where)));
}

static bool check_space(struct tuning *tuning, const struct shape *shape)
{
    struct arena *scratch = arena_new();
    struct bindings *settings;
    size_t count = 0;
    bool ok = knobs_expand(scratch, &tuning->space, shape_bindings(scratch, tuning->kernel, shape),
                           &settings, &count, tuning->err);
    arena_free(scratch);
    return ok && (count || error_at(tuning->err, shape->where,
                                    "at this shape, no setting of the knobs meets the 'require' "
                                    "lines with at most %d threads in a block",
                                    MOST_THREADS));
}

/* The search starts from the reference's own setting, as far as the lists hold it. */
static struct bindings own_setting(struct tuning *tuning)
{
    const struct kernel *kernel = tuning->kernel;
    struct bindings setting = {0};
    for (size_t i = 0; i < tuning->space.count; i++) {
        const char *name = tuning->knobs[i].mention->name;
        const struct param *param = kernel_param(kernel, name);
        const struct knob *knob = &tuning->space.items[i];
        long long value = param ? kernel->shapes->values[param - kernel->params].integer : 0;
        if (!param && !constant_of_name(tuning->view, name, &value))
            continue;
        for (size_t v = 0; v < knob->count; v++)
            if (knob->values[v] == value)
                bindings_add(tuning->arena, &setting, knob->name, value);
    }
    return setting;
}

bool tuning_open(struct tuning *tuning)
{
    struct arena *arena = tuning->arena;
    struct kernel *kernel = tuning->kernel;
    if (!tuning->knobs)
        return true;
    struct kernel *open = arena_alloc(arena, 1, sizeof *open);
    *open = *kernel;
    for (size_t i = 0; i < tuning->space.count; i++)
        if (!own_knob_open(arena, &tuning->knobs[i], open, tuning->err))
            return false;
    for (size_t i = 0; i < kernel->shape_count; i++)
        if (!check_space(tuning, &kernel->shapes[i]))
            return false;
    open->tuning =
        knobs_prefer(arena, knobs_lines(arena, &tuning->space, "// "), own_setting(tuning));
    kernel->open = open;
    return true;
}
