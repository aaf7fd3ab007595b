/* total.h: variables that a loop only adds to, multiplies, or keeps the extreme in. Pure. */
#ifndef KFORGE_TOTAL_H
#define KFORGE_TOTAL_H

#include "rewrite/program.h"

/* "sum", "product", "min" or "max", if every use of the variable in `body` is such an update, so
 * that the order of the turns changes only its rounding. Otherwise NULL. */
const char *total_kind(const struct program *program, const struct function *function,
                       const struct node *body, const struct node *variable);

#endif
