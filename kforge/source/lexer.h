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
    TOKEN_HEADER,      /* the <...> of an #include */
    TOKEN_PUNCTUATION, /* the longest that fits, CUDA's <<< and >>> included */
    TOKEN_COMMENT,
    TOKEN_DIRECTIVE,     /* the '#' that opens one */
    TOKEN_DIRECTIVE_END, /* empty */
};

struct token {
    enum token_kind kind;
    bool pasted;           /* made by ##, so never by the lexer */
    const char *text;      /* its spelling, without line splices, and with \n for any line end */
    size_t offset, length; /* its bytes in the source */
    int line, column;
};

struct tokens {
    struct token *items;
    size_t count;
};

/* After the last token stands a zeroed one. */
struct tokens lexer_split(struct arena *arena, const char *source);

/* The same without the comments. */
struct tokens lexer_split_code(struct arena *arena, const char *source);

/* The bytes of the byte-order mark that the source starts with, if any. */
size_t lexer_mark_length(const char *source);

/* False for the zeroed token. */
bool token_is(const struct token *token, const char *text);

/* Whether it is one of `words`, which are separated by single spaces. */
bool token_is_any(const struct token *token, const char *words);

#endif
