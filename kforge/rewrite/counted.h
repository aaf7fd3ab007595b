/* counted.h: loops that count up from one value to another in equal steps. Pure. */
#ifndef KFORGE_COUNTED_H
#define KFORGE_COUNTED_H

#include "rewrite/program.h"

/* for (counter = start; counter < bound; counter += step) body. The parts are the loop's own. */
struct counted {
    struct node *loop, *body;
    const char *counter;
    struct node *start, *bound, *step;
    bool inclusive; /* the test is <= */
    bool declares;  /* its counter, which so ends with it */
};

/* False unless the counter is an integer, and the body changes neither it nor the variables of
 * its start, nor what the bound and step read, and does not leave the loop early. The step's sign
 * is not looked at. */
bool counted_read(const struct program *program, const struct function *function, struct node *loop,
                  struct counted *counted);

/* How often the body runs, if `names` and the function's steady locals tell. */
bool counted_trips(const struct program *program, const struct function *function,
                   const struct counted *counted, struct bindings names, long long *trips);

#endif
