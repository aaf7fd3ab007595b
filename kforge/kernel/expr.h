/* expr.h: C integer expressions over names, with cdiv, min and max. Pure.
 *
 * Arithmetic is in long long. Overflow and division by zero are errors, never wrong values. */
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

/* Parses all of `text`, whose first byte is at `where`. NULL on an error. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct location where,
                              struct error *err);

bool expr_eval(const struct expr *expr, struct bindings names, long long *value, struct error *err);

bool expr_uses(const struct expr *expr, const char *name);

/* One spelling for each tree, with no needless brackets; expr_parse reads it back. */
void expr_print(struct buffer *out, const struct expr *expr);

#endif
