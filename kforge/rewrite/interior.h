/* interior.h: the part of a space in which the tests for its edges all come out one way. Pure. */
#ifndef KFORGE_INTERIOR_H
#define KFORGE_INTERIOR_H

#include "rewrite/space.h"

struct interior {
    struct function point;               /* a copy without those tests */
    struct linear low[AXES], high[AXES]; /* where it is right; `high` is the first that is not */
};

/* At worst, it is all of the space and an unchanged copy. */
struct interior interior_find(const struct space *space);

#endif
