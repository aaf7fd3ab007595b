/* reduction.h: the variables that a loop only folds values into, in a settled function. Pure. */
#ifndef KFORGE_REDUCTION_H
#define KFORGE_REDUCTION_H

#include "rewrite/program.h"

struct reduction {
    const char *name;
    const char *sign; /* as OpenMP has it: + * & | ^ && || min max */
    bool rounds;      /* its result depends on the order */
};

struct reductions {
    struct reduction *items;
    size_t count;
};

/* False if the loop's body changes any other variable that is declared outside it. */
bool reductions_read(const struct program *program, const struct function *function,
                     const struct node *loop, struct reductions *found);

#endif
