#include "rewrite/effects.h"

#include "rewrite/value.h"

#include <string.h>

enum { DEEPEST = 8 }; /* calls within calls, and pointers made from pointers */

static const char maths[] =
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sinpi cospi exp exp2 exp10 "
    "expm1 log log2 log10 log1p pow sqrt rsqrt cbrt hypot erf erfc lgamma tgamma ceil floor trunc "
    "round lround rint lrint nearbyint fmod remainder copysign fdim fmax fmin fma fabs abs labs "
    "llabs min max ldexp isnan isinf isfinite signbit normcdf fdivide saturate popc popcll clz ffs "
    "brev mul24 umul24 mulhi umulhi dim3 size_t half uint int64_t uint32_t";

static bool is_maths(const char *name)
{
    char stem[32];
    /* Those for 16-bit numbers, for a chosen rounding, and for a number's bits. */
    bool intrinsic = text_starts(name, "__h") ||
                     (text_starts(name, "__") &&
                      (text_ends(name, "_rn") || text_ends(name, "_rz") || strstr(name, "_as_")));
    name += text_starts(name, "std::") ? strlen("std::") : strspn(name, "_:");
    size_t length = strlen(name);
    if (intrinsic || text_equal(name, "kforge_sqrtf") || text_starts(name, "make_") ||
        text_starts(name, "float2") || text_starts(name, "half2") ||
        text_starts(name, "bfloat162") || text_starts(name, "numeric_limits<") ||
        word_among(name, maths))
        return true;
    if (length >= sizeof stem || !text_ends(name, "f"))
        return false;
    memcpy(stem, name, length - 1);
    stem[length - 1] = '\0';
    return word_among(stem, maths);
}

static bool is_step(const struct node *node)
{
    return node->kind == NODE_POSTFIX || node_is(node, NODE_PREFIX, "++ --");
}

static bool is_memory(const struct node *node)
{
    return node->kind == NODE_INDEX || node_is(node, NODE_PREFIX, "*");
}

static const struct node *without_members(const struct node *node)
{
    while (node->kind == NODE_MEMBER)
        node = node->kids[0];
    return node;
}

static bool is_writable_reference(const struct node *declaration)
{
    return strchr(declaration->type, '&') && !word_within(declaration->type, "const");
}

static bool calls_purely(const struct program *program, const struct node *call, int depth)
{
    const struct function *callee = program_function(program, call->text);
    if (!callee)
        return is_maths(call->text) || names_has(&program->types, call->text);
    if (!callee->body || depth == DEEPEST)
        return false;
    for (size_t i = 0; i < callee->params->count; i++)
        if (is_writable_reference(callee->params->kids[i]))
            return false;
    struct nodes all = node_all(program->arena, callee->body);
    for (size_t i = 0; i < all.count; i++) {
        const struct node *node = all.items[i];
        if (node->kind == NODE_ASSIGN || is_step(node)) {
            const struct node *target = without_members(node->kids[0]);
            const struct node *variable =
                target->kind == NODE_NAME ? function_variable(program, callee, target->text) : NULL;
            if (!variable || word_within(variable->type, "static __shared__") ||
                is_writable_reference(variable))
                return false;
        }
        if (node->kind == NODE_LAUNCH || node->kind == NODE_TEXT ||
            (node->kind == NODE_CALL && !calls_purely(program, node, depth + 1)))
            return false;
    }
    return true;
}

bool effects_is_pure_call(const struct program *program, const struct node *call)
{
    return text_equal(call->text, "__ldg") || calls_purely(program, call, 0);
}

bool effects_is_pure(const struct program *program, const struct node *expression)
{
    enum node_kind kind = expression->kind;
    if (kind == NODE_ASSIGN || kind == NODE_LAUNCH || kind == NODE_TEXT || is_step(expression) ||
        (kind == NODE_CALL && !effects_is_pure_call(program, expression)))
        return false;
    for (size_t i = 0; i < expression->count; i++)
        if (!effects_is_pure(program, expression->kids[i]))
            return false;
    return true;
}

bool effects_is_arithmetic(const struct program *program, const struct node *expression)
{
    struct nodes all = node_all(program->arena, expression);
    for (size_t i = 0; i < all.count; i++) {
        const struct node *node = all.items[i];
        const struct function *callee =
            node->kind == NODE_CALL ? program_function(program, node->text) : NULL;
        if (is_memory(node) || node_is(node, NODE_CALL, "__ldg"))
            return false;
        for (size_t at = 0; callee && at < callee->params->count; at++)
            if (effects_is_pointer(program, callee->params->kids[at]))
                return false;
    }
    return effects_is_pure(program, expression);
}

/* Whether the call may change a variable that is its argument. */
static bool takes_by_reference(const struct program *program, const struct node *call, size_t at)
{
    const struct function *callee = program_function(program, call->text);
    if (!callee)
        return word_within(call->text, "swap exchange tie");
    return callee->body
               ? at < callee->params->count && is_writable_reference(callee->params->kids[at])
               : true;
}

static bool names(const struct node *node, const char *name)
{
    return node_is(without_members(node), NODE_NAME, name);
}

size_t effects_changes(const struct program *program, const struct node *piece, const char *name)
{
    bool changes = piece->kind == NODE_ASSIGN || is_step(piece) ||
                   node_is(piece, NODE_PREFIX, "&") ||
                   (piece->kind == NODE_DECLARE && is_writable_reference(piece));
    size_t count = changes ? names(piece->kids[0], name)
                           : piece->kind == NODE_TEXT && word_within(piece->text, name);
    for (size_t i = 0; i < piece->count; i++) {
        count += effects_changes(program, piece->kids[i], name);
        count += piece->kind == NODE_CALL && names(piece->kids[i], name) &&
                 takes_by_reference(program, piece, i);
    }
    return count;
}

static bool jumps_out(const struct node *node, const char *jumps)
{
    if (node_is(node, NODE_JUMP, jumps))
        return true;
    for (size_t i = 0; i < node->count; i++)
        if (jumps_out(node->kids[i],
                      node->kind == NODE_FOR || node->kind == NODE_DO ? "return" : jumps))
            return true;
    return false;
}

bool effects_leaves(const struct node *body)
{
    return jumps_out(body, "return break");
}

bool effects_jumps(const struct node *piece)
{
    return jumps_out(piece, "return break continue");
}

bool effects_is_pointer(const struct program *program, const struct node *declaration)
{
    return declaration->count > 1 || strchr(value_plain_type(program, declaration->type), '*');
}

bool effects_may_hold_a_pointer(const struct program *program, const struct node *declaration)
{
    return effects_is_pointer(program, declaration) ||
           (!value_size_of_type(program, declaration->type) && names_has(&program->fields, "*"));
}

const char *effects_base(const struct program *program, const struct function *function,
                         const struct node *address)
{
    if (address->kind == NODE_NAME) {
        const struct node *variable = function_variable(program, function, address->text);
        bool pointer = variable && (effects_is_pointer(program, variable) ||
                                    (word_within(variable->type, "auto") &&
                                     !node_uses(variable->kids[0], address->text) &&
                                     effects_base(program, function, variable->kids[0])));
        return pointer ? address->text : NULL;
    }
    if (node_is(address, NODE_PREFIX, "&")) {
        const struct node *place = without_members(address->kids[0]);
        while (place->kind == NODE_INDEX && is_memory(without_members(place->kids[0])))
            place = without_members(place->kids[0]);
        return is_memory(place) ? effects_base(program, function, place->kids[0]) : NULL;
    }
    if (address->kind != NODE_CAST && !is_step(address) && !node_is(address, NODE_BINARY, "+ -"))
        return NULL;
    const char *base = effects_base(program, function, address->kids[0]);
    return base || address->count == 1 ? base : effects_base(program, function, address->kids[1]);
}

struct survey {
    const struct program *program;
    const struct function *function;
    struct accesses found;
    struct nodes references; /* the locals that are */
};

/* Every value that a local pointer is given must come from one root. */
static const char *root_of(const struct survey *survey, const char *base, int depth)
{
    if (!base || depth == DEEPEST)
        return NULL;
    const struct node *variable = function_variable(survey->program, survey->function, base);
    bool own = !variable || variable->count > 1 || function_param(survey->function, base);
    const char *root = own ? base : NULL;
    struct nodes all = node_all(survey->program->arena, survey->function->body);
    for (size_t i = 0; i < all.count; i++) {
        const struct node *node = all.items[i];
        bool declares =
            !own && node_is(node, NODE_DECLARE, base) && node->kids[0]->kind != NODE_EMPTY;
        if (!declares &&
            !(node_is(node, NODE_ASSIGN, "=") && node_is(node->kids[0], NODE_NAME, base)))
            continue;
        const char *from = effects_base(survey->program, survey->function, node->kids[!declares]);
        if (from && text_equal(from, base))
            continue;
        from = root_of(survey, from, depth + 1);
        if (!from || (root && !text_equal(root, from)))
            return NULL;
        root = from;
    }
    return root;
}

const char *effects_root(const struct program *program, const struct function *function,
                         const char *base)
{
    return root_of(&(struct survey){.program = program, .function = function}, base, 0);
}

/* Whether the elements behind the name may be pointers themselves, which can lead anywhere. */
static bool leads_on(const struct survey *survey, const char *base)
{
    const struct program *program = survey->program;
    const struct node *variable = base ? function_variable(program, survey->function, base) : NULL;
    if (!variable || !effects_is_pointer(program, variable))
        return false;
    struct node element = {.type = variable->type, .count = 1};
    if (variable->count == 1) {
        const char *type = strchr(variable->type, '*') ? variable->type
                                                       : value_plain_type(program, variable->type);
        element.type = arena_strndup(program->arena, type, (size_t)(strrchr(type, '*') - type));
    }
    return effects_may_hold_a_pointer(program, &element);
}

static void note(struct survey *survey, struct access access)
{
    bool anywhere = leads_on(survey, access.base);
    access.root = anywhere ? NULL : root_of(survey, access.base, 0);
    access.escapes |= anywhere;
    APPEND(survey->program->arena, survey->found.items, survey->found.count, access);
}

static void visit(struct survey *survey, struct node *node, struct access use);

static void visit_memory(struct survey *survey, struct node *node, struct access use)
{
    const struct access read = {.reads = true};
    struct node *pointer = node;
    for (; is_memory(pointer) || pointer->kind == NODE_MEMBER; pointer = pointer->kids[0])
        if (pointer->kind == NODE_INDEX)
            visit(survey, pointer->kids[1], read);
    visit(survey, pointer, read);
    use.node = node;
    use.base = pointer->kind == NODE_NAME
                   ? pointer->text
                   : effects_base(survey->program, survey->function, pointer);
    if (use.reads || use.writes)
        note(survey, use);
}

/* Whether the callee may get an address from an argument that has no base: `c ? a : b`, a row of an
 * array, or a struct. */
static bool hands_over(const struct survey *survey, const struct node *call, size_t at)
{
    const struct program *program = survey->program;
    const struct function *callee = program_function(program, call->text);
    if (call->kind != NODE_CALL || !callee || at >= callee->params->count ||
        !effects_may_hold_a_pointer(program, callee->params->kids[at]))
        return false;
    struct nodes used = node_find(program->arena, call->kids[at], NODE_NAME);
    for (size_t i = 0; i < used.count; i++) {
        const struct node *variable =
            function_variable(program, survey->function, used.items[i]->text);
        if (variable && effects_may_hold_a_pointer(program, variable))
            return true;
    }
    return false;
}

static void visit_call(struct survey *survey, struct node *call)
{
    bool pure = call->kind == NODE_CALL && effects_is_pure_call(survey->program, call);
    for (size_t i = 0; i < call->count; i++) {
        struct node *argument = call->kids[i];
        bool atomic = !i && text_starts(call->text, "atomic");
        struct access use = {.node = argument,
                             .base = effects_base(survey->program, survey->function, argument),
                             .reads = true,
                             .writes = !pure,
                             .escapes = !atomic,
                             .atomic = atomic ? call : NULL};
        if (use.base || atomic || hands_over(survey, call, i))
            note(survey, use);
        bool lent = !pure && takes_by_reference(survey->program, call, i);
        visit(survey, argument, (struct access){.reads = true, .writes = lent, .escapes = lent});
    }
}

/* Each use of a reference is one of the element that it names. */
static void visit_name(struct survey *survey, struct node *name, struct access use)
{
    for (size_t i = 0; i < survey->references.count; i++) {
        const struct node *reference = survey->references.items[i];
        if (!text_equal(reference->text, name->text))
            continue;
        struct node *address =
            node_new(survey->program->arena, NODE_PREFIX, "&", reference->kids[0], NULL);
        use.node = name;
        use.base = effects_base(survey->program, survey->function, address);
        use.escapes = true;
        note(survey, use);
    }
}

static void visit(struct survey *survey, struct node *node, struct access use)
{
    if (node->kind == NODE_NAME)
        visit_name(survey, node, use);
    if (is_memory(node)) {
        visit_memory(survey, node, use);
        return;
    }
    if (node->kind == NODE_CALL || node->kind == NODE_LAUNCH) {
        visit_call(survey, node);
        return;
    }
    if (node->kind == NODE_TEXT)
        note(survey, (struct access){.node = node, .reads = true, .writes = true, .escapes = true});
    struct access first = {.reads = true};
    if (node->kind == NODE_MEMBER)
        first = use;
    else if (node->kind == NODE_ASSIGN || is_step(node))
        first = (struct access){.reads = !node_is(node, NODE_ASSIGN, "="), .writes = true};
    else if (node->kind == NODE_DECLARE && is_writable_reference(node))
        first = (struct access){.reads = true, .writes = true, .escapes = true};
    else if (node_is(node, NODE_PREFIX, "&"))
        first = (struct access){0};
    for (size_t i = 0; i < node->count; i++)
        visit(survey, node->kids[i], i ? (struct access){.reads = true} : first);
}

static void find_references(struct survey *survey, struct node *node)
{
    if (node->kind == NODE_DECLARE && strchr(node->type, '&'))
        APPEND(survey->program->arena, survey->references.items, survey->references.count, node);
    for (size_t i = 0; i < node->count; i++)
        if (node->kids[i]->kind >= NODE_BLOCK)
            find_references(survey, node->kids[i]);
}

struct accesses effects_accesses(const struct program *program, const struct function *function,
                                 const struct node *piece)
{
    struct survey survey = {.program = program, .function = function};
    if (program->language != LANGUAGE_C)
        find_references(&survey, function->body);
    visit(&survey, (struct node *)piece, (struct access){.reads = true});
    return survey.found;
}

bool effects_write_to(struct accesses accesses, const char *root)
{
    for (const struct access *at = accesses.items; at < accesses.items + accesses.count; at++)
        if (at->writes && (!at->root || !root || text_equal(at->root, root)))
            return true;
    return false;
}
