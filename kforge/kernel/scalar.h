/* scalar.h: the numeric types that a kernel's parameters are made of. */
#ifndef KFORGE_SCALAR_H
#define KFORGE_SCALAR_H

#include <stdbool.h>
#include <stddef.h>

enum scalar {
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_F16,
    SCALAR_BF16,
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_COUNT,
};

struct scalar_info {
    const char *name;     /* "f32" */
    const char *spelling; /* "float" */
    size_t size;
    bool floating;
    double lowest, highest; /* of its finite values */
};

extern const struct scalar_info scalar_info[SCALAR_COUNT];

/* A scalar's value. An integer sets both members; a floating value sets `real` alone. */
struct value {
    long long integer;
    double real;
};

#endif
