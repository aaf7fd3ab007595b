#include "rules/clues.h"

#include "source/lexer.h"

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

/* How many of the words stand before an opening parenthesis. */
static long long count_calls(struct tokens tokens, const char *words)
{
    long long count = 0;
    for (const struct token *token = tokens.items; token < tokens.items + tokens.count; token++)
        count += token_is(token + 1, "(") && token_is_any(token, words);
    return count;
}

struct bindings clues_find(struct arena *arena, const char *code)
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
    return clues;
}
