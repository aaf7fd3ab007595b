/* widen.c: unit_widen. */
#include "kernel/library.h"
#include "kernel/unit.h"

#include <string.h>

struct widening {
    struct arena *arena;
    bool vectors; /* without a buffer of floats, a float4 only moves bytes or holds halves */
    bool changed;
};

static const char *widen_number(struct arena *arena, const char *text)
{
    bool hex = text_starts(text, "0x") || text_starts(text, "0X");
    size_t length = strlen(text);
    bool single = strpbrk(text, hex ? "pP" : ".eE") && strchr("fF", text[length - 1]);
    return single ? arena_strndup(arena, text, length - 1) : NULL;
}

/* NULL if the token stays. */
static const char *widen_token(const struct widening *widening, const struct token *token)
{
    if (token->kind == TOKEN_NUMBER)
        return widen_number(widening->arena, token->text);
    if (token->kind != TOKEN_NAME)
        return NULL;
    bool vector = token_is_any(
        token, "float1 float2 float3 float4 make_float1 make_float2 make_float3 make_float4");
    if (!token_is(token, "float") && !(vector && widening->vectors))
        return library_double_form(widening->arena, token->text);
    const char *word = strstr(token->text, "float");
    return arena_printf(widening->arena, "%.*sdouble%s", (int)(word - token->text), token->text,
                        word + strlen("float"));
}

static const char *widen_text(struct widening *widening, const char *text)
{
    if (!text)
        return NULL;
    struct tokens tokens = lexer_split_code(widening->arena, text);
    struct buffer out = {0};
    size_t copied = 0;
    for (const struct token *token = tokens.items; token->text; token++) {
        const char *wide = widen_token(widening, token);
        if (!wide)
            continue;
        buffer_add(&out, text + copied, token->offset - copied);
        buffer_puts(&out, wide);
        copied = token->offset + token->length;
        widening->changed = true;
    }
    buffer_puts(&out, text + copied);
    return buffer_finish(&out, widening->arena);
}

static void widen_params(struct widening *widening, struct kernel *kernel)
{
    struct param *params = arena_alloc(widening->arena, kernel->param_count, sizeof *params);
    struct shape *shapes = arena_alloc(widening->arena, kernel->shape_count, sizeof *shapes);
    memcpy(shapes, kernel->shapes, kernel->shape_count * sizeof *shapes);
    for (size_t i = 0; i < kernel->param_count; i++) {
        params[i] = kernel->params[i];
        if (params[i].type != SCALAR_F32)
            continue;
        params[i].type = SCALAR_F64;
        params[i].spelling = widen_text(widening, params[i].spelling);
        params[i].own_type = widen_text(widening, params[i].own_type);
        for (size_t s = 0; s < kernel->shape_count; s++) /* the value that the reference gets */
            shapes[s].values[i].real = (float)shapes[s].values[i].real;
    }
    kernel->params = params;
    kernel->shapes = shapes;
}

const struct kernel *unit_widen(struct arena *arena, const struct kernel *kernel)
{
    struct widening widening = {.arena = arena};
    for (size_t i = 0; i < kernel->param_count; i++)
        widening.vectors |=
            param_is_buffer(&kernel->params[i]) && kernel->params[i].type == SCALAR_F32;

    struct kernel *wide = arena_alloc(arena, 1, sizeof *wide);
    *wide = *kernel;
    wide->slice = widen_text(&widening, kernel->slice);
    wide->function = widen_text(&widening, kernel->function);
    wide->key = hash_text(arena_printf(arena, "%s in double", kernel->key.hex));
    wide->flags = (struct strings){0};
    for (size_t i = 0; i < kernel->flags.count; i++) {
        const char *flag = kernel->flags.items[i];
        strings_add(arena, &wide->flags,
                    text_starts(flag, "-D") ? widen_text(&widening, flag) : flag);
    }
    widen_params(&widening, wide);
    return widening.changed ? wide : NULL;
}
