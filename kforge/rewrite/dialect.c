#include "rewrite/dialect.h"

#include "rewrite/value.h"
#include "source/outline.h"

static const char reserved[] =
    "new delete class this template typename private public protected operator namespace using "
    "virtual friend explicit export mutable throw try catch half dim3 threadIdx blockIdx blockDim "
    "gridDim warpSize";

static const char *const respelt[][2] = {
    {"restrict", "__restrict__"}, {"_Bool", "bool"},       {"register", ""},
    {"_Alignas", "alignas"},      {"_Alignof", "alignof"}, {"_Static_assert", "static_assert"},
};

static const struct conversion {
    const char *functions, *type;
    bool first_only;
} conversions[] = {
    {"sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log "
     "log2 log10 log1p logb ilogb pow sqrt cbrt hypot erf erfc lgamma tgamma ceil floor trunc "
     "round "
     "lround llround rint lrint llrint nearbyint fmod remainder copysign nextafter fdim fmax fmin "
     "fma fabs",
     "double", false},
    {"ldexp scalbn frexp modf", "double", true},
    {"abs", "int", false},
    {"labs", "long", false},
    {"llabs", "long long", false},
};

/* What stands before each token, and instead of it. */
struct edit {
    const char *before, *instead;
};

struct editing {
    const struct program *program;
    const char *text;
    struct outline outline;
    struct edit *edits;
};

static void put_before(struct editing *editing, size_t at, const char *text)
{
    const char *before = editing->edits[at].before;
    editing->edits[at].before =
        arena_printf(editing->program->arena, "%s%s", before ? before : "", text);
}

static const struct conversion *conversion_of(const struct program *program, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        if (word_among(name, conversions[i].functions) && !program_function(program, name))
            return &conversions[i];
    return NULL;
}

static void convert_arguments(struct editing *editing, size_t name)
{
    const struct code *code = &editing->outline.code;
    const struct conversion *conversion = conversion_of(editing->program, code->tokens[name].text);
    if (!conversion || !name || !code_is(code, name + 1, "(") || code_is_macro(code, name) ||
        code_is(code, name - 1, ". -> define double int long"))
        return;
    int depth = 1;
    for (size_t at = name + 2, first = at; depth && at < code->count; at++) {
        depth += code_is(code, at, "( [ {") - code_is(code, at, ") ] }");
        if (depth > 1 || (depth && !code_is(code, at, ",")))
            continue;
        put_before(editing, first,
                   arena_printf(editing->program->arena, "(%s)(", conversion->type));
        put_before(editing, at, ")");
        first = at + 1;
        depth *= !conversion->first_only;
    }
}

static void rename_reserved(struct editing *editing)
{
    const struct code *code = &editing->outline.code;
    for (size_t at = 0; at < code->count; at++)
        if (code_is(code, at, reserved) &&
            !(code_is(code, at, "private") && code_is(code, at + 1, "(")))
            editing->edits[at].instead =
                arena_printf(editing->program->arena, "%s_", code->tokens[at].text);
}

/* The compiler's own macros leave a conditional undecided, and so its function opaque. */
static void decide_openmp(struct editing *editing)
{
    const struct code *code = &editing->outline.code;
    bool asked = false;
    for (size_t at = 0; at < code->count; at++) {
        if (code_is(code, at, "_OPENMP")) {
            editing->edits[at].instead = "KFORGE_OPENMP";
            asked = true;
        }
    }
    if (asked && strings_has(editing->program->kernel->flags, "-fopenmp"))
        put_before(editing, 0, "#define KFORGE_OPENMP 201511\n");
}

static void respell_c(struct editing *editing)
{
    rename_reserved(editing);
    const struct code *code = &editing->outline.code;
    bool generic = false; /* <tgmath.h> chooses by type, as C++ does */
    for (size_t at = 0; at < code->count; at++) {
        const char *text = code->tokens[at].text;
        if (text_equal(text, "<tgmath.h>")) {
            generic = true;
            editing->edits[at].instead = "<math.h>";
        }
        for (size_t i = 0; i < COUNT_OF(respelt); i++)
            if (text_equal(text, respelt[i][0]))
                editing->edits[at].instead = respelt[i][1];
        if (!generic || word_among(text, "abs labs llabs"))
            convert_arguments(editing, at);
    }
}

/* Those of the standard library are for the host alone. */
static void respell_cxx(struct editing *editing)
{
    const struct code *code = &editing->outline.code;
    for (size_t at = 0; at + 3 < code->count; at++)
        if (code_is(code, at, "std") && code_is(code, at + 1, "::") &&
            code_is(code, at + 2, "min max") && code_is(code, at + 3, "("))
            editing->edits[at].instead = editing->edits[at + 1].instead = "";
}

static void move_to_device(struct editing *editing, const struct item *item)
{
    const struct code *code = &editing->outline.code;
    if (!item->name_count || item->kind == ITEM_DIRECTIVE)
        return;
    const struct declared *name = item->names;
    const char *text = code->tokens[name->name].text;
    size_t equals = code_find(code, item->first, item->end, "=");
    if (name->kind == DECLARED_FUNCTION && program_function(editing->program, text) &&
        !text_equal(text, editing->program->entry))
        put_before(editing, item->specifiers, "__host__ __device__ ");
    else if (name->kind == DECLARED_VARIABLE && equals < item->end &&
             code_is(code, equals + 1, "{"))
        put_before(editing, item->specifiers, "__device__ ");
}

static bool suits_a_gpu(const struct code *code)
{
    for (size_t at = 0; at < code->count; at++)
        if (code_is(code, at, "_Complex <complex.h> _Atomic _Generic __float128") ||
            (code_is(code, at, "long") && code_is(code, at + 1, "double")))
            return false;
    return true;
}

static char *edited(const struct editing *editing)
{
    const char *text = editing->text;
    const struct code *code = &editing->outline.code;
    struct buffer out = {0};
    size_t copied = 0;
    for (size_t at = 0; at < code->count; at++) {
        const struct token *token = &code->tokens[at];
        const struct edit *edit = &editing->edits[at];
        if (!edit->before && !edit->instead)
            continue;
        buffer_add(&out, text + copied, token->offset - copied);
        buffer_printf(&out, "%s%s", edit->before ? edit->before : "",
                      edit->instead ? edit->instead : "");
        copied = token->offset + (edit->instead ? token->length : 0);
    }
    buffer_puts(&out, text + copied);
    return buffer_finish(&out, editing->program->arena);
}

/* Drops the casts that change nothing, and adds those from `void *` that C needs none for. */
static void tidy_casts(const struct program *program, const struct function *function)
{
    struct nodes all = node_all(program->arena, function->body);
    for (size_t i = all.count; i--;) {
        struct node *node = all.items[i];
        for (size_t at = 0; node->kind == NODE_CALL && at < node->count; at++) {
            const struct node *cast = node->kids[at];
            if (cast->kind == NODE_CAST && text_equal(cast->type, "double") &&
                value_kind(program, function, cast->kids[0]) == NUMBER_DOUBLE)
                node->kids[at] = cast->kids[0];
        }
        const struct node *from = node->kind == NODE_DECLARE && node->kids[0]->kind == NODE_NAME
                                      ? function_variable(program, function, node->kids[0]->text)
                                      : NULL;
        if (from && text_equal(value_plain_type(program, from->type), "void *"))
            node->kids[0] =
                node_cast(program->arena, value_plain_type(program, node->type), node->kids[0]);
    }
}

static struct editing editing_of(const struct program *program)
{
    struct arena *arena = program->arena;
    struct editing editing = {.program = program, .text = program_code(program)};
    editing.outline = outline_read(arena, lexer_split_code(arena, editing.text));
    editing.edits = arena_alloc(arena, editing.outline.code.count + 1, sizeof *editing.edits);
    decide_openmp(&editing);
    return editing;
}

void dialect_free_names(struct program *program)
{
    struct editing editing = editing_of(program);
    rename_reserved(&editing);
    program_load(program, edited(&editing), LANGUAGE_C, program->entry, -1);
}

void dialect_to_cuda(struct program *program)
{
    struct editing editing = editing_of(program);
    if (!suits_a_gpu(&editing.outline.code)) {
        program->entry = NULL;
        return;
    }
    (program->language == LANGUAGE_C ? respell_c : respell_cxx)(&editing);
    for (size_t i = 0; i < editing.outline.count; i++)
        move_to_device(&editing, editing.outline.items[i]);
    program_load(program, edited(&editing), LANGUAGE_CUDA, program->entry, -1);
    for (size_t i = 0; i < program->function_count; i++)
        if (program->functions[i]->body)
            tidy_casts(program, program->functions[i]);
}
