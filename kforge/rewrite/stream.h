/* stream.h: makes a reference's host code keep to the caller's stream, as a winner must. Pure. */
#ifndef KFORGE_STREAM_H
#define KFORGE_STREAM_H

#include "rewrite/program.h"

/* Launches, copies, fills and allocations go into the stream, and waits and messages are dropped.
 * Gives the program up if it is not CUDA, or does something that cannot be put in a stream. */
void stream_keep(struct program *program);

#endif
