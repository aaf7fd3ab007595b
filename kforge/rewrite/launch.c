/* The host code is run in the abstract, once for each certainty: an integer has a value or none,
 * and a pointer a buffer or none. What the launches of one kernel have in common is kept. */
#include "rewrite/launch.h"

#include "rewrite/effects.h"
#include "rewrite/print.h"

#include <string.h>

enum { DEEPEST = 8, LONGEST_CYCLE = 4, MOST_STATEMENTS = 20000 };

/* A dim3 is three of these, named as in "grid.x". */
struct variable {
    const char *name;
    bool known;
    long long value;  /* an integer, or a pointer's offset in its buffer */
    const char *root; /* a pointer's buffer */
};

struct frame {
    const struct function *function;
    struct variable *variables;
    size_t count;
    int depth;
};

struct run {
    const struct program *program;
    struct arena *arena;
    enum certainty certainty;
    struct launches found;
    struct names seen; /* the kernels that this run has launched */
    int statements;
};

static const char *member(struct arena *arena, const char *name, int axis)
{
    return arena_printf(arena, "%s.%c", name, "xyz"[axis]);
}

static struct variable look_up(const struct frame *frame, const char *name)
{
    for (size_t i = 0; i < frame->count; i++)
        if (text_equal(frame->variables[i].name, name))
            return frame->variables[i];
    return (struct variable){0};
}

static void set(struct run *run, struct frame *frame, const char *name, struct variable value)
{
    value.name = name;
    for (size_t i = 0; i < frame->count; i++) {
        if (text_equal(frame->variables[i].name, name)) {
            frame->variables[i] = value;
            return;
        }
    }
    APPEND(run->arena, frame->variables, frame->count, value);
}

static struct frame fork_frame(struct run *run, const struct frame *frame)
{
    struct frame copy = {.function = frame->function, .depth = frame->depth};
    for (size_t i = 0; i < frame->count; i++)
        APPEND(run->arena, copy.variables, copy.count, frame->variables[i]);
    return copy;
}

static struct bindings integers(struct run *run, const struct frame *frame)
{
    struct bindings names = {0};
    for (const struct variable *at = frame->variables; at < frame->variables + frame->count; at++)
        if (at->known && !at->root)
            bindings_add(run->arena, &names, at->name, at->value);
    return names;
}

static struct variable result_of(struct run *run, const struct frame *frame,
                                 const struct node *call, const char *name);

static struct node *with_results(struct run *run, const struct frame *frame,
                                 const struct node *node)
{
    struct node *copy = node_copy(run->arena, node);
    struct nodes calls = node_find(run->arena, copy, NODE_CALL);
    for (size_t i = calls.count; i--;) {
        struct variable result = result_of(run, frame, calls.items[i], "return");
        if (result.known && !result.root)
            *calls.items[i] = *node_number(run->arena, result.value);
    }
    return copy;
}

static struct variable evaluate(struct run *run, const struct frame *frame, const struct node *node)
{
    const char *base = effects_base(run->program, frame->function, node);
    struct variable result = {0};
    if (!base) {
        result.known = value_of(run->program, with_results(run, frame, node), integers(run, frame),
                                &result.value);
        return result;
    }
    while (node->kind == NODE_CAST)
        node = node->kids[0];
    result = look_up(frame, base);
    long long offset = 0;
    result.known &= node->kind == NODE_NAME ||
                    (node_is(node, NODE_BINARY, "+") && node_is(node->kids[0], NODE_NAME, base) &&
                     value_of(run->program, node->kids[1], integers(run, frame), &offset));
    result.value += offset;
    return result;
}

static struct variable dimension(struct run *run, const struct frame *frame,
                                 const struct node *node, int axis)
{
    const struct variable one = {.known = true, .value = 1};
    if (node->kind == NODE_NAME) {
        struct variable own = look_up(frame, member(run->arena, node->text, axis));
        const struct node *constant = names_get(&run->program->constants, node->text);
        if (own.name)
            return own;
        if (constant && word_within(constant->type, "dim3"))
            return dimension(run, frame, constant->kids[0], axis);
    }
    const struct function *callee =
        node->kind == NODE_CALL ? program_function(run->program, node->text) : NULL;
    if (callee && word_within(callee->head, "dim3"))
        return result_of(run, frame, node, member(run->arena, "return", axis));
    if (node->kind == NODE_EMPTY || node->kind == NODE_LIST ||
        node_is(node, NODE_CALL, "dim3 ::dim3")) {
        if (node->count == 1)
            return dimension(run, frame, node->kids[0], axis);
        node = (size_t)axis < node->count ? node->kids[axis] : NULL;
        axis = 0;
    }
    if (!node)
        return one;
    struct variable x = evaluate(run, frame, node_cast(run->arena, "long", (struct node *)node));
    bool scalar = x.known || node->kind == NODE_BINARY ||
                  value_kind(run->program, frame->function, node) != NUMBER_OTHER;
    return !axis ? x : scalar ? one : (struct variable){0};
}

/* Gives a variable of `to` a value that is worked out in `from`. */
static void assign(struct run *run, struct frame *to, const char *name, const char *type,
                   const struct frame *from, struct node *value)
{
    if (word_within(type, "dim3") || node_is(value, NODE_CALL, "dim3")) {
        struct variable parts[3];
        for (int axis = 0; axis < 3; axis++)
            parts[axis] = dimension(run, from, value, axis);
        for (int axis = 0; axis < 3; axis++)
            set(run, to, member(run->arena, name, axis), parts[axis]);
        return;
    }
    bool as_is = word_within(type, "auto") || effects_base(run->program, from->function, value);
    set(run, to, name, evaluate(run, from, as_is ? value : node_cast(run->arena, type, value)));
}

static bool is_changed(struct run *run, const struct node *piece, const char *name)
{
    return effects_changes(run->program, piece,
                           arena_strndup(run->arena, name, strcspn(name, ".")));
}

/* A typical value may be the one that a variable had first. */
static void forget(struct run *run, struct frame *frame, const struct node *piece, bool pointers)
{
    for (struct variable *at = frame->variables; at < frame->variables + frame->count; at++)
        if (run->certainty != VALUES_TYPICAL && (pointers || !at->root) &&
            is_changed(run, piece, at->name))
            *at = (struct variable){.name = at->name};
}

static bool same_root(const char *a, const char *b)
{
    return a && b ? text_equal(a, b) : a == b;
}

/* Keeps what the two have in common, and says whether that is everything. */
static bool merge(struct frame *frame, const struct frame *other)
{
    bool same = true;
    for (struct variable *at = frame->variables; at < frame->variables + frame->count; at++) {
        struct variable theirs = look_up(other, at->name);
        bool rooted = same_root(at->root, theirs.root);
        bool known = at->known && rooted && theirs.known && at->value == theirs.value;
        same = same && rooted && known == at->known;
        *at = (struct variable){at->name, known, at->value, rooted ? at->root : NULL};
    }
    return same;
}

static bool may_overlap(const struct kernel *kernel, const char *a, const char *b)
{
    if (!a || !b || text_equal(a, b))
        return true;
    const struct param *first = kernel_param(kernel, a), *second = kernel_param(kernel, b);
    return first && second &&
           (first->aliases & param_bit((size_t)(second - kernel->params)) ||
            second->aliases & param_bit((size_t)(first - kernel->params)) ||
            first->aliases & second->aliases);
}

static void note_pointers(struct run *run, struct launched *launched, const struct frame *inside,
                          bool first)
{
    const struct program *program = run->program;
    const struct node *params = launched->kernel->params;
    struct accesses accesses = effects_accesses(program, launched->kernel, launched->kernel->body);
    for (size_t i = 0; i < params->count; i++) {
        const char *name = params->kids[i]->text;
        struct variable own = look_up(inside, name);
        bool placed = own.root && own.known;
        struct pointer_facts now = {
            .alone = true,
            .aligned = placed && own.value % KERNEL_ALIGNMENT == 0,
            .buffer = placed && !own.value ? kernel_param(program->kernel, own.root) : NULL};
        for (size_t at = 0; at < params->count; at++) {
            const char *other = params->kids[at]->text;
            if (at != i && effects_may_hold_a_pointer(program, params->kids[at]) &&
                may_overlap(program->kernel, own.root, look_up(inside, other).root))
                now.alone &=
                    !effects_write_to(accesses, name) && !effects_write_to(accesses, other);
        }
        struct pointer_facts before = first ? now : launched->pointers[i];
        launched->pointers[i] =
            (struct pointer_facts){now.alone && before.alone, now.aligned && before.aligned,
                                   now.buffer == before.buffer ? now.buffer : NULL};
    }
}

static struct bindings common_values(struct run *run, struct bindings before, struct bindings now)
{
    struct bindings kept = {0};
    for (const struct binding *old = before.items; old < before.items + before.count; old++) {
        const struct binding *new = bindings_find(now, old->name);
        if (new && (new->value == old->value || run->certainty != VALUES_CERTAIN))
            bindings_add(run->arena, &kept, old->name,
                         new->value > old->value ? new->value : old->value);
    }
    return kept;
}

static void launch(struct run *run, const struct frame *frame, struct node *site,
                   struct function *kernel, struct frame *inside)
{
    struct launches *found = &run->found;
    size_t at = 0;
    while (at < found->count && found->items[at].kernel != kernel)
        at++;
    if (at == found->count)
        APPEND(run->arena, found->items, found->count, (struct launched){.kernel = kernel});
    struct launched *launched = &found->items[at];
    if (!nodes_has(launched->sites, site))
        APPEND(run->arena, launched->sites.items, launched->sites.count, site);

    assign(run, inside, "gridDim", "dim3", frame, site->kids[LAUNCH_GRID]);
    assign(run, inside, "blockDim", "dim3", frame, site->kids[LAUNCH_BLOCK]);
    bool first = names_add(run->arena, &run->seen, kernel->name);
    struct bindings *values = &launched->values[run->certainty], now = integers(run, inside);
    *values = first ? now : common_values(run, *values, now);
    if (run->certainty == VALUES_CERTAIN)
        note_pointers(run, launched, inside, first);
}

static void run_statement(struct run *run, struct frame *frame, struct node *node);

static struct frame enter(struct run *run, const struct frame *frame, const struct node *call,
                          const struct function *callee)
{
    size_t first = call->kind == NODE_LAUNCH ? LAUNCH_ARGUMENTS : 0;
    struct frame inside = {.function = callee, .depth = frame->depth + 1};
    for (size_t i = 0; i < callee->params->count && first + i < call->count; i++)
        assign(run, &inside, callee->params->kids[i]->text, callee->params->kids[i]->type, frame,
               call->kids[first + i]);
    return inside;
}

/* A function's result is its variable "return", and "returning" says whether it is yet to be given.
 */
static struct variable result_of(struct run *run, const struct frame *frame,
                                 const struct node *call, const char *name)
{
    const struct function *callee = program_function(run->program, call->text);
    if (!callee || !callee->body || frame->depth >= DEEPEST ||
        !effects_is_pure_call(run->program, call))
        return (struct variable){0};
    struct frame inside = enter(run, frame, call, callee);
    set(run, &inside, "returning", (struct variable){.known = true, .value = 1});
    run_statement(run, &inside, callee->body);
    return look_up(&inside, "returning").known ? look_up(&inside, name) : (struct variable){0};
}

static void run_return(struct run *run, struct frame *frame, struct node *value)
{
    struct variable returning = look_up(frame, "returning");
    const char *type = strrchr(frame->function->head, ' ');
    if (!returning.known || !returning.value)
        return;
    assign(run, frame, "return", type ? type + 1 : frame->function->head, frame, value);
    set(run, frame, "returning", (struct variable){.known = true});
}

static void run_call(struct run *run, struct frame *frame, struct node *call)
{
    struct function *callee = program_function(run->program, call->text);
    if (!callee || !callee->body)
        return;
    size_t first = call->kind == NODE_LAUNCH ? LAUNCH_ARGUMENTS : 0;
    struct frame inside = enter(run, frame, call, callee);
    if (first && callee->params->count <= KERNEL_MOST_PARAMS)
        launch(run, frame, call, callee, &inside);
    else if (!first && frame->depth < DEEPEST)
        run_statement(run, &inside, callee->body);
    else
        run->statements = MOST_STATEMENTS;
}

static void note_allocation(struct run *run, struct frame *frame, const struct node *call)
{
    struct nodes names = node_find(run->arena, call->kids[0], NODE_NAME);
    if (names.count == 1)
        set(run, frame, names.items[0]->text,
            (struct variable){.known = true,
                              .root = arena_printf(run->arena, "allocation %d", run->statements)});
}

static void run_expression(struct run *run, struct frame *frame, struct node *node)
{
    if (node->kind == NODE_CALL && word_within(node->text, "swap") && node->count == 2 &&
        look_up(frame, node->kids[0]->text).root && look_up(frame, node->kids[1]->text).root &&
        node->kids[0]->kind == NODE_NAME && node->kids[1]->kind == NODE_NAME) {
        struct variable first = look_up(frame, node->kids[0]->text);
        set(run, frame, first.name, look_up(frame, node->kids[1]->text));
        set(run, frame, node->kids[1]->text, first);
        return;
    }
    forget(run, frame, node, true);
    struct nodes all = node_all(run->arena, node);
    for (size_t i = 0; i < all.count; i++) {
        if (node_is(all.items[i], NODE_CALL, "cudaMalloc cudaMallocAsync kf_allocate") &&
            all.items[i]->count)
            note_allocation(run, frame, all.items[i]);
        else if (all.items[i]->kind == NODE_CALL || all.items[i]->kind == NODE_LAUNCH)
            run_call(run, frame, all.items[i]);
    }
}

static bool run_assignment(struct run *run, struct frame *frame, struct node *node)
{
    if (!node_is(node, NODE_ASSIGN, "="))
        return false;
    const struct node *target = node->kids[0];
    const struct node *whole = target->kind == NODE_MEMBER ? target->kids[0] : target;
    const struct node *variable =
        whole->kind == NODE_NAME ? function_variable(run->program, frame->function, whole->text)
                                 : NULL;
    if (!variable || (whole != target && !word_within(variable->type, "dim3")))
        return false;
    run_expression(run, frame, node->kids[1]);
    assign(run, frame, print_expression(run->arena, target),
           whole == target ? variable->type : "unsigned", frame, node->kids[1]);
    return true;
}

static void run_if(struct run *run, struct frame *frame, struct node *node)
{
    run_expression(run, frame, node->kids[0]);
    struct variable test = evaluate(run, frame, node->kids[0]);
    struct frame other = fork_frame(run, frame);
    run_statement(run, frame, node->kids[1]);
    run_statement(run, &other, node->kids[2]);
    if (!test.known || test.root)
        merge(frame, &other);
    else if (!test.value)
        *frame = other;
}

static void run_turn(struct run *run, struct frame *frame, struct node *loop)
{
    for (size_t i = loop->count; i-- > (loop->kind == NODE_FOR);)
        run_statement(run, frame, loop->kids[i]);
}

/* Pointers that only change places, as in a time loop, are followed until they are back. */
static void run_loop(struct run *run, struct frame *frame, struct node *loop)
{
    if (loop->kind == NODE_FOR)
        run_statement(run, frame, loop->kids[FOR_START]);
    forget(run, frame, loop, effects_jumps(loop->kids[loop->kind == NODE_FOR ? FOR_BODY : 0]));
    struct frame turning = fork_frame(run, frame);
    bool back = false;
    for (int turn = 0; turn < LONGEST_CYCLE && !back; turn++) {
        run_turn(run, &turning, loop);
        struct frame start = fork_frame(run, frame);
        back = merge(&start, &turning) || run->certainty == VALUES_TYPICAL;
    }
    forget(run, frame, loop, true);
    turning = fork_frame(run, frame);
    if (!back)
        run_turn(run, &turning, loop);
}

static void run_statement(struct run *run, struct frame *frame, struct node *node)
{
    if (++run->statements > MOST_STATEMENTS)
        return;
    if (node->kind == NODE_BLOCK || node->kind == NODE_EXPRESSION) {
        for (size_t i = 0; i < node->count; i++)
            run_statement(run, frame, node->kids[i]);
    } else if (node->kind == NODE_IF) {
        run_if(run, frame, node);
    } else if (node->kind == NODE_FOR || node->kind == NODE_DO) {
        set(run, frame, "returning", (struct variable){0});
        run_loop(run, frame, node);
    } else if (node_is(node, NODE_JUMP, "return")) {
        run_expression(run, frame, node->kids[0]);
        run_return(run, frame, node->kids[0]);
    } else if (node->kind == NODE_DECLARE) {
        bool plain = !strchr(node->type, '&') && !word_within(node->type, "static");
        run_expression(run, frame, plain ? node->kids[0] : node);
        assign(run, frame, node->text, node->type, frame,
               plain ? node->kids[0] : node_name(run->arena, "unknown"));
    } else if (!run_assignment(run, frame, node)) {
        run_expression(run, frame, node);
    }
}

struct launches launches_find(const struct program *program)
{
    const struct function *entry = program_function(program, program->entry);
    const struct kernel *kernel = program->kernel;
    struct run run = {.program = program, .arena = program->arena};
    for (; entry && entry->body && run.certainty < VALUES_COUNT; run.certainty++) {
        struct frame frame = {.function = entry};
        struct bindings scalars = value_scalars(program, run.certainty);
        for (const struct binding *at = scalars.items; at < scalars.items + scalars.count; at++)
            set(&run, &frame, at->name, (struct variable){.known = true, .value = at->value});
        for (const struct param *at = kernel->params; at < kernel->params + kernel->param_count;
             at++)
            if (param_is_buffer(at))
                set(&run, &frame, at->name, (struct variable){.known = true, .root = at->name});
        run.seen = (struct names){0};
        run_statement(&run, &frame, entry->body);
    }
    return run.statements > MOST_STATEMENTS ? (struct launches){0} : run.found;
}

struct pointer_facts launched_pointer(const struct launched *launched, const char *name)
{
    const struct node *params = launched->kernel->params;
    for (size_t i = 0; name && i < params->count; i++)
        if (text_equal(params->kids[i]->text, name))
            return launched->pointers[i];
    return (struct pointer_facts){0};
}
