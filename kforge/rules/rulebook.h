/* rulebook.h: a tree of rule files, read and checked against each other. Pure. */
#ifndef KFORGE_RULEBOOK_H
#define KFORGE_RULEBOOK_H

#include "rules/advice.h"
#include "rules/assemble.h"
#include "rules/operation.h"

/* One recipe for one of its operations. */
struct method {
    const struct recipe *recipe;
    const struct operation *operation;
    const struct advice *advice;
    const struct expr *when;
    struct assembly assembly;
    bool own; /* some of its code is a project's */
};

struct rulebook {
    struct advice *advice;
    size_t advice_count;
    struct operation *operations;
    size_t operation_count;
    struct method *methods;
    size_t method_count;
};

/* Borrows the shelf's files. */
bool rulebook_read(struct arena *arena, struct shelf shelf, struct rulebook *book,
                   struct error *err);

#endif
