#include "scan/proposal.h"

#include "base/buffer.h"
#include "base/file.h"
#include "scan/module.h"
#include "scan/source.h"
#include "scan/walk.h"
#include "source/outline.h"

#include <string.h>

#define FRACTIONS "float double half __half __nv_bfloat16 nv_bfloat16 float2 float3 float4 double2"

struct parameter {
    const char *name, *extents;
    bool is_buffer, is_const, is_stream, is_integer, is_fraction;
};

struct function {
    const struct code *code;
    const struct item *item;
    const char *name;
    struct parameter *params;
    size_t count;
};

static bool holds(const struct code *code, size_t at, size_t end, const char *words)
{
    while (at < end && !code_is(code, at, words))
        at++;
    return at < end;
}

static const char *spell_extents(struct arena *arena, const struct code *code, size_t at,
                                 size_t end)
{
    struct buffer out = {0};
    for (; at < end; at++) {
        bool empty = code_is(code, at, "]") && code_is(code, at - 1, "[");
        buffer_printf(&out, "%s%s", empty ? "?" : "", code->tokens[at].text);
    }
    return buffer_finish(&out, arena);
}

/* Without a name for what no annotation can describe. */
static struct parameter read_parameter(struct arena *arena, const struct code *code, size_t at,
                                       size_t end)
{
    end = code_find(code, at, end, "=");
    size_t bracket = code_find(code, at, end, "["), star = code_find(code, at, bracket, "*");
    if (bracket < at + 2 || !code_is_name(code, bracket - 1) || holds(code, at, bracket, "& (") ||
        (star < bracket && (bracket < end || holds(code, star + 1, bracket, "*"))))
        return (struct parameter){0};
    bool is_fraction = holds(code, at, star, FRACTIONS);
    return (struct parameter){
        .name = code->tokens[bracket - 1].text,
        .extents = bracket < end ? spell_extents(arena, code, bracket, end) : "[?]",
        .is_buffer = star < end,
        .is_const = holds(code, at, star, "const"),
        .is_stream = holds(code, at, star, "cudaStream_t"),
        .is_integer = !is_fraction && holds(code, at, star,
                                            "char short int long unsigned size_t int8_t uint8_t "
                                            "int16_t uint16_t int32_t uint32_t int64_t uint64_t"),
        .is_fraction = is_fraction,
    };
}

static bool read_function(struct arena *arena, const struct code *code, const struct item *item,
                          struct function *function)
{
    *function = (struct function){.code = code, .item = item};
    if (item->kind != ITEM_FUNCTION || item->is_operator || item->params < 2 ||
        code_is(code, item->params - 2, "::") ||
        !holds(code, item->specifiers, item->params, "void cudaError_t") ||
        holds(code, item->specifiers, item->params, "* __device__"))
        return false;
    function->name = code->tokens[item->params - 1].text;
    size_t close = code->closers[item->params];
    for (size_t at = item->params + 1, end; at < close; at = end + 1) {
        end = code_find(code, at, close, ",");
        struct parameter parameter = read_parameter(arena, code, at, end);
        if (!parameter.name)
            return false;
        APPEND(arena, function->params, function->count, parameter);
    }
    return true;
}

static bool body_holds(const struct function *function, const char *words)
{
    return holds(function->code, function->item->body, function->item->end, words);
}

static bool is_global(const struct function *function)
{
    return holds(function->code, function->item->first, function->item->params, "__global__");
}

/* A buffer that is only passed on, as by a launcher, is taken for a result. */
static const char *guess_role(const struct function *function, const struct parameter *param)
{
    const struct code *code = function->code;
    bool read = false, written = false;
    for (size_t at = function->item->body; at < function->item->end; at++) {
        if (!token_is(&code->tokens[at], param->name) || !code_is(code, at + 1, "["))
            continue;
        size_t after = at + 1;
        while (code_is(code, after, "["))
            after = code_skip(code, after);
        written |=
            code_is(code, after, "= += -= *= /= |= &= ^= ++ --") || code_is(code, at - 1, "&");
        read |= !code_is(code, after, "=");
    }
    return param->is_const || (read && !written) ? "in" : read ? "inout" : "out";
}

static bool looks_like_kernel(const struct function *function)
{
    bool has_result = false, has_fractions = false;
    for (size_t i = 0; i < function->count; i++) {
        const struct parameter *param = &function->params[i];
        has_result |= param->is_buffer && !text_equal(guess_role(function, param), "in");
        has_fractions |= param->is_buffer && param->is_fraction;
    }
    return has_result && (is_global(function) || body_holds(function, "<<<") ||
                          (has_fractions && body_holds(function, "for")));
}

static bool is_annotated(const struct source *source, const struct function *function)
{
    const struct token *first = &function->code->tokens[function->item->first];
    size_t start = function->item->first ? first[-1].offset : 0;
    return memmem(source->text + start, first->offset - start, "@kforge", strlen("@kforge"));
}

static const char *draft_text(struct arena *arena, const struct function *function)
{
    struct buffer out = {0}, shape = {0};
    buffer_printf(&out, "// @kforge %s\n", function->name);
    for (size_t i = 0; i < function->count; i++) {
        const struct parameter *param = &function->params[i];
        const char *role = guess_role(function, param);
        if (param->is_buffer)
            buffer_printf(&out, "//   %-5s %s%s%s\n", role, param->name, param->extents,
                          param->is_integer && !text_equal(role, "out") ? " range ?..?" : "");
        else if (!param->is_stream)
            buffer_printf(&shape, " %s=?", param->name);
    }
    if (shape.length)
        buffer_printf(&out, "//   shape%s\n", buffer_text(&shape));
    if (function->item->is_template)
        buffer_puts(&out, "//   template ?=?\n");
    if (is_global(function))
        buffer_puts(&out, "//   launch grid=(?) block=(?)\n");
    buffer_free(&shape);
    return text_printable(arena, buffer_finish(&out, arena));
}

/* Which makes the better reference. */
static bool has_launcher(struct arena *arena, const struct outline *outline,
                         const struct function *kernel)
{
    for (size_t i = 0; i < outline->count; i++) {
        struct function host;
        if (read_function(arena, &outline->code, outline->items[i], &host) &&
            body_holds(&host, "<<<") && body_holds(&host, kernel->name) && looks_like_kernel(&host))
            return true;
    }
    return false;
}

static void read_file(struct arena *arena, struct sources *sources, const char *path,
                      struct proposals *proposals)
{
    struct error ignored;
    const struct source *source =
        module_is_file(path) ? NULL : source_load(sources, path, &ignored);
    if (!source)
        return;
    struct outline outline = outline_read(sources->arena, source->code);
    for (size_t i = 0; i < outline.count; i++) {
        struct function function;
        if (!read_function(sources->arena, &outline.code, outline.items[i], &function) ||
            !looks_like_kernel(&function) || is_annotated(source, &function) ||
            (is_global(&function) && has_launcher(sources->arena, &outline, &function)))
            continue;
        struct proposal proposal = {.function = text_printable(arena, function.name),
                                    .file = text_printable(arena, source->shown),
                                    .line = outline.code.tokens[function.item->first].line,
                                    .text = draft_text(arena, &function)};
        APPEND(arena, proposals->items, proposals->count, proposal);
    }
}

bool proposals_find(struct arena *arena, const struct scan_options *options,
                    struct proposals *proposals, struct error *err)
{
    struct scan_options every_file = *options;
    every_file.unmarked = true;
    every_file.index = NULL;
    struct strings paths;
    *proposals = (struct proposals){0};
    if (!walk_project(arena, &every_file, &paths, err))
        return false;
    const char *root = path_real(arena, options->root);
    for (size_t i = 0; i < paths.count; i++) {
        struct sources sources = {.arena = arena_new(), .root = root ? root : options->root};
        read_file(arena, &sources, paths.items[i], proposals);
        arena_free(sources.arena);
    }
    return true;
}
