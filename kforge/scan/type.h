/* type.h: the type of a parameter, with its typedefs resolved. Pure. */
#ifndef KFORGE_TYPE_H
#define KFORGE_TYPE_H

#include "scan/view.h"

enum { TYPE_MOST_LEVELS = 16 };

enum base {
    BASE_UNKNOWN,
    BASE_NUMBER,
    BASE_VOID,
    BASE_STRUCT,
    BASE_ENUM,
    BASE_STREAM,
    BASE_STATUS
};

/* A pointer, or an array with its size. */
struct level {
    const struct code *code; /* NULL: a pointer */
    size_t open;             /* the array's '[' */
    const struct item *from;
};

struct type {
    enum base base;
    const char *spelling; /* of the base, as the end of the file can write it */
    bool is_const;        /* the base is */
    enum scalar scalar;   /* of a number */
    int lanes;
    const struct item *definition; /* of a struct, if it has one */
    size_t members;                /* and the '{' in it */

    struct level levels[TYPE_MOST_LEVELS]; /* from the base outwards */
    size_t level_count;
    bool reference;
    bool odd;    /* the declarator is none that is read here, such as a function pointer's */
    size_t name; /* 0: it has none */
};

/* Reads specifiers and one declarator from `at`, which is inside `from`, up to `end` at most. */
struct type type_read(struct view *view, const struct item *from, const struct code *code,
                      size_t at, size_t end);

/* A type as an annotation writes it. */
struct type type_of_text(struct view *view, const char *text);

/* How many scalars the type is made of, which must all be of one kind. NULL, or why it is not so.
 */
const char *type_count_scalars(struct view *view, const struct type *type, enum scalar *scalar,
                               long long *count);

/* The size of an array level; false if it is no constant. */
bool type_level_size(struct view *view, const struct level *level, long long *size);

#endif
