/* lexer.h: C, C++ and CUDA text as tokens. Pure; it accepts any bytes. */
#ifndef KFORGE_LEXER_H
#define KFORGE_LEXER_H

#include "base/arena.h"

#include <stdbool.h>

enum token_kind {
    TOKEN_NAME, /* keywords too */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_HEADER, /* the <...> of an #include */
    TOKEN_PUNCTUATION,
    TOKEN_COMMENT,
    TOKEN_DIRECTIVE,     /* the '#' that opens one */
    TOKEN_DIRECTIVE_END, /* empty */
};

struct token {
    enum token_kind kind;
    const char *text;      /* its spelling, without line splices */
    size_t offset, length; /* its bytes in the source */
    int line, column;
};

struct tokens {
    struct token *items;
    size_t count;
};

struct tokens lexer_split(struct arena *arena, const char *source);

#endif
