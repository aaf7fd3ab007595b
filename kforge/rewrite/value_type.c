#include "rewrite/value_type.h"

#include "rewrite/effects.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16, MOST_STEPS = 2000 };

static const char narrow_types[] = "char short bool _Bool int8_t uint8_t int16_t uint16_t uchar";

const char *value_plain_type(const struct program *program, const char *type)
{
    struct arena *arena = program->arena;
    for (int depth = 0; depth < DEEPEST; depth++) {
        struct strings words = text_split(arena, type, " *"), kept = {0};
        bool resolved = false;
        for (size_t i = 0; i < words.count; i++) {
            const char *meaning = names_get(&program->types, words.items[i]);
            resolved |= meaning != NULL;
            if (!word_among(words.items[i], "const constexpr static register restrict __restrict "
                                            "__restrict__ __device__ __constant__ __shared__"))
                strings_add(arena, &kept, meaning ? meaning : words.items[i]);
        }
        if (strchr(type, '*'))
            strings_add(arena, &kept, "*");
        type = strings_join(arena, kept, " ");
        if (!resolved)
            break;
    }
    return type;
}

const char *value_writable_type(const struct program *program, const char *type)
{
    const char *star = strrchr(type, '*');
    return star ? arena_strndup(program->arena, type, (size_t)(star + 1 - type))
                : value_plain_type(program, type);
}

enum number value_kind_of_type(const struct program *program, const char *type)
{
    type = value_plain_type(program, type);
    if (strpbrk(type, "*&"))
        return NUMBER_OTHER;
    if (word_within(type, "float double"))
        return text_equal(type, "float")    ? NUMBER_FLOAT
               : text_equal(type, "double") ? NUMBER_DOUBLE
                                            : NUMBER_OTHER;
    if (word_within(type, narrow_types))
        return NUMBER_INT;
    if (word_within(type, "unsigned size_t uint32_t uint64_t uint"))
        return NUMBER_UNSIGNED;
    if (word_within(type, "long int64_t ptrdiff_t"))
        return NUMBER_LONG;
    return word_within(type, "int signed int32_t") ? NUMBER_INT : NUMBER_OTHER;
}

bool value_is_narrow(const char *type)
{
    return word_within(type, narrow_types);
}

bool value_is_integer_type(const struct program *program, const char *type)
{
    return value_kind_of_type(program, type) < NUMBER_FLOAT &&
           !word_within(value_plain_type(program, type), narrow_types);
}

const char *value_element_type(const struct program *program, const struct node *declaration)
{
    const char *type = value_plain_type(program, declaration->type);
    bool single = strchr(declaration->type, '*') == strrchr(declaration->type, '*');
    return text_ends(type, " *") && single && declaration->count == 1
               ? arena_strndup(program->arena, type, strlen(type) - strlen(" *"))
               : NULL;
}

const char *value_result_type(const struct program *program, const struct function *function)
{
    struct strings words = text_split(program->arena, function->head, " "), kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!word_among(words.items[i], "static inline extern constexpr __inline__ __forceinline__ "
                                        "__noinline__ __host__ __device__"))
            strings_add(program->arena, &kept, words.items[i]);
    return strings_join(program->arena, kept, " ");
}

int value_size_of_type(const struct program *program, const char *type)
{
    type = value_plain_type(program, type);
    if (word_among(type, "half __half nv_bfloat16 __nv_bfloat16"))
        return 2;
    if (value_kind_of_type(program, type) == NUMBER_OTHER)
        return 0;
    if (word_within(type, narrow_types))
        return word_within(type, "short int16_t uint16_t") ? 2 : 1;
    return word_within(type, "double long size_t ptrdiff_t int64_t uint64_t") ? 8 : 4;
}

enum number value_kind_of_literal(const char *text)
{
    bool hex = text_starts(text, "0x") || text_starts(text, "0X");
    if (text_starts(text, "sizeof"))
        return NUMBER_UNSIGNED;
    if (!strchr("0123456789.", *text))
        return *text == '\'' ? NUMBER_INT : NUMBER_OTHER;
    if (strpbrk(text, hex ? "pP" : ".eE"))
        return strchr("fF", text[strlen(text) - 1]) ? NUMBER_FLOAT : NUMBER_DOUBLE;
    bool large = strtoull(text, NULL, 0) > INT_MAX;
    if (strpbrk(text, "uU") || (hex && large))
        return NUMBER_UNSIGNED;
    return large || strpbrk(text, "lL") ? NUMBER_LONG : NUMBER_INT;
}

static enum number wider(enum number a, enum number b)
{
    return a > b ? a : b;
}

struct typing {
    const struct program *program;
    const struct function *function;
    int steps;
};

static enum number kind_of(struct typing *typing, const struct node *node);

/* Sibling scopes may each declare the name. With `element`, it is the type of what it points to. */
static enum number kind_of_name(struct typing *typing, const char *name, bool element)
{
    const struct program *program = typing->program;
    struct node *both =
        node_new(program->arena, NODE_BLOCK, "", typing->function->params, typing->function->body);
    struct nodes all = node_find(program->arena, both, NODE_DECLARE);
    enum number kind = NUMBER_OTHER;
    bool found = false;
    for (size_t i = 0; i < all.count; i++) {
        const struct node *variable = all.items[i];
        if (!text_equal(variable->text, name))
            continue;
        const char *type = value_plain_type(program, variable->type);
        type =
            arena_strndup(program->arena, type, strlen(type) - (element && text_ends(type, "*")));
        enum number own = text_equal(type, "auto") && !element ? kind_of(typing, variable->kids[0])
                                                               : value_kind_of_type(program, type);
        if ((found && own != kind) || (!element && variable->count > 1))
            return NUMBER_OTHER;
        kind = own;
        found = true;
    }
    const struct node *constant = found ? NULL : names_get(&program->constants, name);
    if (!found && !constant && text_starts(name, "M_"))
        return NUMBER_DOUBLE;
    return constant ? kind_of(typing, constant) : kind;
}

static enum number kind_of_kids(struct typing *typing, const struct node *node, size_t first)
{
    enum number kind = NUMBER_INT;
    for (size_t i = first; i < node->count; i++)
        kind = wider(kind, kind_of(typing, node->kids[i]));
    return kind;
}

static enum number kind_of_call(struct typing *typing, const struct node *call)
{
    const struct program *program = typing->program;
    const struct function *callee = program_function(program, call->text);
    if (callee) {
        /* The type stands after any template parameters and attributes. */
        const char *type = value_result_type(program, callee);
        for (const char *end; (end = strpbrk(type, ">)"));)
            type = end + 1;
        return value_kind_of_type(program, type);
    }
    if (!effects_is_pure_call(program, call) || strpbrk(call->text, "0123456789") ||
        text_starts(call->text, "is") || strstr(call->text, "_as_") ||
        word_within(call->text, "lround lroundf lrint lrintf signbit"))
        return NUMBER_OTHER;
    if (text_ends(call->text, "f") && !text_equal(call->text, "erf"))
        return NUMBER_FLOAT;
    enum number kind = kind_of_kids(typing, call, 0);
    if (word_within(call->text, "min max abs"))
        return kind;
    /* C++ has an overload for float, which serves only if every argument is one. */
    bool single = program->language != LANGUAGE_C;
    for (size_t i = 0; i < call->count; i++)
        single = single && kind_of(typing, call->kids[i]) == NUMBER_FLOAT;
    return single ? NUMBER_FLOAT : wider(kind, NUMBER_DOUBLE);
}

static enum number kind_of_member(const struct typing *typing, const struct node *member)
{
    const struct program *program = typing->program;
    const struct node *base = member->kids[0];
    while (base->kind == NODE_INDEX || node_is(base, NODE_PREFIX, "*"))
        base = base->kids[0];
    const struct node *variable =
        base->kind == NODE_NAME ? function_variable(program, typing->function, base->text) : NULL;
    if (!variable)
        return node_is(base, NODE_NAME, "threadIdx blockIdx blockDim gridDim") ? NUMBER_UNSIGNED
                                                                               : NUMBER_OTHER;
    const char *type = value_plain_type(program, variable->type);
    const char *field = names_get(&program->fields, member->text);
    if (word_within(type, "dim3 uint2 uint3 uint4"))
        return NUMBER_UNSIGNED;
    if (word_within(type, "float2 float3 float4"))
        return NUMBER_FLOAT;
    if (word_within(type, "int2 int3 int4 uchar2 uchar3 uchar4"))
        return NUMBER_INT;
    return field && !strpbrk(type, "234") ? value_kind_of_type(program, field) : NUMBER_OTHER;
}

static enum number kind_of(struct typing *typing, const struct node *node)
{
    if (++typing->steps > MOST_STEPS)
        return NUMBER_OTHER;
    const struct node *base = node;
    while (base->kind == NODE_INDEX || node_is(base, NODE_PREFIX, "*"))
        base = base->kids[0];
    if (base != node || node->kind == NODE_NAME)
        return base->kind == NODE_NAME ? kind_of_name(typing, base->text, base != node)
                                       : NUMBER_OTHER;
    if (node_is(node, NODE_BINARY, "< <= > >= == != && ||") || node_is(node, NODE_PREFIX, "!"))
        return NUMBER_INT;
    if (node_is(node, NODE_BINARY, ",") || node_is(node, NODE_PREFIX, "&"))
        return NUMBER_OTHER;
    switch (node->kind) {
    case NODE_LITERAL:
        return value_kind_of_literal(node->text);
    case NODE_CAST:
        return value_kind_of_type(typing->program, node->type);
    case NODE_CALL:
        return kind_of_call(typing, node);
    case NODE_MEMBER:
        return kind_of_member(typing, node);
    case NODE_ASSIGN:
    case NODE_PREFIX:
    case NODE_POSTFIX:
        return kind_of(typing, node->kids[0]);
    case NODE_BINARY:
    case NODE_CHOICE:
        return kind_of_kids(typing, node, node->kind == NODE_CHOICE);
    default:
        return NUMBER_OTHER;
    }
}

enum number value_kind(const struct program *program, const struct function *function,
                       const struct node *expression)
{
    return kind_of(&(struct typing){program, function, 0}, expression);
}

struct node *value_converted(const struct program *program, const struct function *function,
                             const char *type, struct node *value)
{
    enum number kind = value_kind_of_type(program, type);
    type = value_plain_type(program, type);
    bool same = kind == value_kind(program, function, value) && kind != NUMBER_UNSIGNED &&
                kind != NUMBER_OTHER && !word_within(type, narrow_types);
    return same || text_equal(type, "auto") ? value : node_cast(program->arena, type, value);
}
