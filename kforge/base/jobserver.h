/* jobserver.h: shares make's limit on parallel jobs.
 *
 * Make keeps a token for each free job in a pipe, which MAKEFLAGS names by two descriptors or, from
 * make 4.4, by a path. A process runs one child on its own account, and holds a
 * token for each further one. */
#ifndef KFORGE_JOBSERVER_H
#define KFORGE_JOBSERVER_H

#include <stdbool.h>

/* Joins the jobserver that `makeflags`, which may be NULL, names. Returns the most jobs that they
 * allow: 0 if they set no limit, and 1 if make keeps its jobserver from this process. Call it
 * before opening any file, which could get the number of a descriptor that make has closed. */
int jobserver_join(const char *makeflags);

/* Takes a token if one is free now. Always true without a jobserver. */
bool jobserver_take(void);

/* Gives back all tokens but `count`. */
void jobserver_keep(int count);

#endif
