/* directive.h: reads preprocessor lines in a list of tokens. Pure. */
#ifndef KFORGE_DIRECTIVE_H
#define KFORGE_DIRECTIVE_H

#include "source/lexer.h"

enum branching { BRANCH_NONE, BRANCH_OPEN, BRANCH_NEXT, BRANCH_CLOSE };

/* Whether `token` opens a directive whose name is one of `words`. */
bool directive_is(const struct token *token, const char *words);

/* What `token` does to conditionals: #if and its kin, #elif and #else, or #endif. */
enum branching directive_branching(const struct token *token);

/* The tokens of the directive that `token` opens, its '#' and its end included. */
size_t directive_length(const struct token *token);

/* The name in a #define or #undef; NULL for any other token. */
const struct token *directive_macro(const struct token *token);

/* Whether `token` opens a #define of a macro with parameters. */
bool directive_takes_arguments(const struct token *token);

/* The tokens without what stands under `#if 0`, which may be anything at all. */
struct tokens directive_drop_disabled(struct arena *arena, struct tokens tokens);

#endif
