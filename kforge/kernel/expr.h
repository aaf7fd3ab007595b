/* expr.h: C integer expressions over names, with cdiv, min and max. Pure.
 *
 * Arithmetic is in long long. Overflow and division by zero are errors, never wrong values. cdiv
 * rounds up, whatever the signs. `sizeof(TYPE)` is a name, spelt so, for the caller to bind. */
#ifndef KFORGE_EXPR_H
#define KFORGE_EXPR_H

#include "base/buffer.h"
#include "base/error.h"

struct expr {
    enum { EXPR_NUMBER, EXPR_NAME, EXPR_OPERATOR } kind;
    long long number;
    const char *name; /* the name, or the operator as written: "*", "&&", "?", "cdiv" */
    const struct expr *operands[3];
    size_t operand_count;
    struct location where;
};

struct binding {
    const char *name;
    long long value;
};

struct bindings {
    struct binding *items; /* grown by bindings_add; a later name hides an earlier one */
    size_t count;
};

void bindings_add(struct arena *arena, struct bindings *names, const char *name, long long value);

/* NULL if the name is not bound. */
const struct binding *bindings_find(struct bindings names, const char *name);

/* Parses all of `text`, whose first byte is at `where`. NULL on an error. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct location where,
                              struct error *err);

/* Parses as much of `*text` as is an expression, and moves `*text` past it. */
const struct expr *expr_parse_start(struct arena *arena, const char **text, struct location where,
                                    struct error *err);

const struct expr *expr_number(struct arena *arena, long long number, struct location where);

bool expr_eval(const struct expr *expr, struct bindings names, long long *value, struct error *err);

bool expr_uses(const struct expr *expr, const char *name);

/* One spelling for each tree, with no needless brackets; expr_parse reads it back. */
void expr_print(struct buffer *out, const struct expr *expr);
char *expr_text(struct arena *arena, const struct expr *expr);

/* As C, in long long and without calls. Each name follows `prefix`. cdiv is right for sizes only.
 */
char *expr_c_text(struct arena *arena, const struct expr *expr, const char *prefix);

#endif
