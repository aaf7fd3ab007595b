#include "rules/clues.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *clue, *functions;
} families[] = {
    {"calls_exp", "exp expf expl __expf exp2 exp2f expm1 expm1f hexp h2exp hexp2 h2exp2"},
    {"calls_log", "log logf logl __logf log2 log2f __log2f log1p log1pf hlog h2log"},
    {"calls_sqrt", "sqrt sqrtf sqrtl rsqrt rsqrtf __fsqrt_rn __frsqrt_rn hsqrt hrsqrt h2sqrt "
                   "h2rsqrt pow powf __powf"},
    {"calls_tanh", "tanh tanhf __tanhf htanh h2tanh"},
    {"calls_erf", "erf erff erfc erfcf normcdf normcdff"},
};

/* PyTorch's operators, as the loops and calls of their plain forms. Any other stays as it is. */
static const struct {
    const char *operators, *code;
} plain_forms[] = {
    {"sigmoid silu glu elu celu", "exp()"},
    {"softplus log_sigmoid_forward logaddexp", "exp() log()"},
    {"mish", "exp() log() tanh()"},
    {"gelu", "erf() tanh()"},
    {"_softmax _safe_softmax", "for() for() for() exp()"},
    {"_log_softmax logsumexp", "for() for() for() exp() log()"},
    {"native_layer_norm native_group_norm native_batch_norm _native_batch_norm_legit "
     "_fused_rms_norm std std_mean",
     "for() for() sqrt()"},
    {"linalg_vector_norm norm", "for() sqrt()"},
    {"sum mean amax amin max min var var_mean cumsum cumprod mm bmm addmm baddbmm mv dot "
     "convolution avg_pool2d max_pool2d_with_indices",
     "for()"},
};

/* How many of the words stand before an opening parenthesis. */
static long long count_calls(struct tokens tokens, const char *words)
{
    long long count = 0;
    for (const struct token *token = tokens.items; token < tokens.items + tokens.count; token++)
        count += token_is(token + 1, "(") && token_is_any(token, words);
    return count;
}

static struct bindings read_clues(struct arena *arena, const char *code, bool traced)
{
    struct tokens tokens = lexer_split_code(arena, code);
    struct bindings clues = {0};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        bool calls = count_calls(tokens, families[i].functions) > 0;
        bindings_add(arena, &clues, families[i].clue, calls);
        any |= calls;
    }
    bindings_add(arena, &clues, "calls_maths", any);
    bool limit = count_calls(tokens, "lowest") > 0;
    for (size_t i = 0; i < tokens.count; i++)
        limit |= token_is(&tokens.items[i], "FLT_MAX");
    bindings_add(arena, &clues, "names_flt_max", limit);
    bindings_add(arena, &clues, "loops", count_calls(tokens, "for while"));
    bindings_add(arena, &clues, "traced", traced);
    return clues;
}

struct bindings clues_find(struct arena *arena, const char *code)
{
    return read_clues(arena, code, false);
}

static const char *plain_form(struct arena *arena, const char *name)
{
    /* A last underscore marks an operator that works in place. */
    name = arena_strndup(arena, name, strlen(name) - text_ends(name, "_"));
    for (size_t i = 0; i < COUNT_OF(plain_forms); i++)
        if (strings_has(text_split(arena, plain_forms[i].operators, " "), name))
            return plain_forms[i].code;
    return arena_printf(arena, "%s()", name);
}

struct bindings clues_of_trace(struct arena *arena, struct tokens trace)
{
    struct strings code = {0};
    for (const struct token *token = trace.items; token < trace.items + trace.count; token++)
        if (token->kind == TOKEN_NAME && token_is(token + 1, "("))
            strings_add(arena, &code, plain_form(arena, token->text));
    return read_clues(arena, strings_join(arena, code, " "), true);
}
