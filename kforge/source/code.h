/* code.h: tokens that can be walked by brackets, with their directives left in. Pure.
 *
 * Positions are indices. The one past the last token holds a zeroed token, and no walk passes it.
 */
#ifndef KFORGE_CODE_H
#define KFORGE_CODE_H

#include "source/lexer.h"
#include "source/names.h"

struct code {
    const struct token *tokens;
    size_t count;
    size_t *closers; /* for an opening bracket, its partner or `count`; otherwise 0 */
    struct names macros, macros_with_arguments; /* each with its name in its first #define */
    struct names statement_macros; /* those that may stand for whole declarations or pragmas */
};

/* `tokens` holds no comments. Where the branches of a conditional each open a bracket, the first
 * branch's is the one that is closed. */
struct code code_read(struct arena *arena, struct tokens tokens);

bool code_is(const struct code *code, size_t at, const char *words);
bool code_is_name(const struct code *code, size_t at);

/* The next token outside directives. */
size_t code_next(const struct code *code, size_t at);

/* The same, but past the partner if `at` opens a bracket. */
size_t code_skip(const struct code *code, size_t at);

/* Past the template arguments or parameters that open at `at`; `at` itself if none do. */
size_t code_skip_angles(const struct code *code, size_t at);

/* Past any attributes, such as `__launch_bounds__(256)` or `[[nodiscard]]`. */
size_t code_skip_attributes(const struct code *code, size_t at);

/* The first of `words` from `at` on, outside brackets; `end` if there is none before it. */
size_t code_find(const struct code *code, size_t at, size_t end, const char *words);

/* Whether the name may be a macro at that point, in any branch. */
bool code_is_macro(const struct code *code, size_t at);
bool code_calls_macro(const struct code *code, size_t at);

/* Keywords that make up an arithmetic type, and those that only qualify a declaration. */
bool code_is_type_word(const struct code *code, size_t at);
bool code_is_specifier(const struct code *code, size_t at);

#endif
