/* strips.h: runs a strip of a parallel loop's rounds in step, through the loops inside it. Pure.
 *
 * The strip becomes the innermost loop, so it fills vectors and walks memory in sequence even where
 * each round is a serial sum. No round's arithmetic changes. */
#ifndef KFORGE_STRIPS_H
#define KFORGE_STRIPS_H

#include "rewrite/program.h"

void strips_make(struct program *program);

#endif
