/* cheap.h: cheaper arithmetic in device code. Pure. Whether it is exact enough is for the judge. */
#ifndef KFORGE_CHEAP_H
#define KFORGE_CHEAP_H

#include "rewrite/program.h"

/* What stays within a few roundings of a float: no double constants beside floats, products for
 * small powers, and the hardware's division, square root and exponential. */
void cheap_arithmetic(struct program *program);

/* The hardware's sine, cosine, logarithm and power, whose error is absolute. */
void cheap_functions(struct program *program);

#endif
