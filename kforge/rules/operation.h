/* operation.h: an operation file: the roles that a reference's parameters can take. Pure.
 *
 * Its choices (transposed or not, with a bias or not) are multiplied out as it is read, so that
 * each form is a plain list of roles. */
#ifndef KFORGE_OPERATION_H
#define KFORGE_OPERATION_H

#include "rules/size.h"

enum {
    OPERATION_MOST_FORMS = 1024,
    FORM_MOST_NUMBER = 63, /* that is tried for an integer role */
    FORM_MOST_ROLES = 16,  /* of each kind: buffers, scalars and sizes */
};

struct buffer_role {
    const char *name;
    enum role role;
    size_t *sizes; /* its extents, outermost first, as indices into the form's sizes */
    size_t rank;
    enum scalar type; /* SCALAR_COUNT: the element type, which all such roles share */
};

/* A floating scalar: a parameter, a literal of the reference, or else `otherwise`. */
struct scalar_role {
    const char *name;
    double otherwise;
    bool literal; /* whether to look for one, from `low` to `high` */
    double low, high;
};

/* A size that is no extent, such as a stride: an integer parameter, or a number in its range. */
struct integer_role {
    size_t size; /* an index into the form's sizes */
    long long plain, low, high;
};

struct conditions {
    const struct expr **items; /* over choices and sizes */
    size_t count;
};

struct form {
    struct bindings choices;
    struct strings sizes;
    struct buffer_role *buffers;
    size_t buffer_count;
    struct scalar_role *scalars;
    size_t scalar_count;
    struct integer_role *integers;
    size_t integer_count;
    struct conditions required;
    struct conditions unusual; /* each that holds puts a match further back */
    const char *call;          /* "softmax(x, y, rows, cols)" */
    struct location call_place;
};

struct operation {
    const char *name;
    struct form *forms;
    size_t form_count;
};

bool operation_parse(struct arena *arena, const char *path, const char *text,
                     struct operation *operation, struct error *err);

/* The form's choices; for each size `cols` its value, its largest as `MOST_COLS`, and
 * `varies_cols`; and how many vary, as `varied_sizes`; and the clues. With `sizes` NULL, only the
 * names count. */
struct bindings form_names(struct arena *arena, const struct form *form, const struct size *sizes,
                           struct bindings clues);

#endif
