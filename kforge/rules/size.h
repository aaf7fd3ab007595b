/* size.h: a buffer's extents as factors, and products of those as an operation's sizes. Pure. */
#ifndef KFORGE_SIZE_H
#define KFORGE_SIZE_H

#include "kernel/kernel.h"
#include "rules/words.h"

enum { SIZE_MOST_FACTORS = 8 };

struct factor {
    const struct expr *expr;
    const char *text;
    size_t extent;            /* which of the buffer's it stands in */
    long long value, largest; /* at the tuned shape, and over the `vary` bounds */
    bool varied;
};

/* A product. With no factors it is 1. */
struct size {
    const struct factor *factors[SIZE_MOST_FACTORS];
    size_t count;
};

enum likeness {
    SIZES_DIFFER,
    SIZES_COINCIDE, /* written differently, but equal in every call that a winner gets */
    SIZES_SAME,
};

/* All of a buffer's scalars, outermost factor first. False if a winner cannot work them out, or
 * if there are too many factors. */
bool size_of_buffer(struct arena *arena, const struct kernel *kernel, const struct shape *shape,
                    const struct param *buffer, struct size *size);

/* An integer parameter or a number, as a size of one factor. */
struct size size_of_param(struct arena *arena, const struct kernel *kernel,
                          const struct shape *shape, const struct param *param);
struct size size_of_number(struct arena *arena, long long number);

bool size_varies(const struct size *size);
long long size_value(const struct size *size);
long long size_largest(const struct size *size);
enum likeness size_compare(const struct size *a, const struct size *b);

/* As C that does not overflow, with parameters under their new names. */
char *size_code(struct arena *arena, const struct size *size, struct replacements names);

#endif
