/* macro.h: macros and their expansion. Pure. */
#ifndef KFORGE_MACRO_H
#define KFORGE_MACRO_H

#include "source/lexer.h"
#include "source/names.h"

/* Every definition that a name has had, so that text from any position can be expanded. */
struct macros {
    struct arena *arena;
    struct names by_name;
    size_t work;
    bool exhausted; /* an expansion was too long or too deep, and was left unfinished */
};

/* Tokens, each with the position in the text that it, or the macro that made it, stands at. */
struct placed_tokens {
    struct tokens tokens;
    size_t *positions;
};

void placed_tokens_add(struct arena *arena, struct placed_tokens *list, struct token token,
                       size_t position);

/* Records a #define or #undef, which it borrows, and ignores other directives. Positions ascend. */
void macros_record(struct macros *macros, const struct token *directive, size_t position);

bool macros_define(const struct macros *macros, const char *name, size_t position);

/* The input holds no directives or comments. */
struct placed_tokens macros_expand(struct macros *macros, struct placed_tokens input);

#endif
