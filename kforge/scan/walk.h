/* walk.h: finds the project's source files that may hold an annotation. */
#ifndef KFORGE_WALK_H
#define KFORGE_WALK_H

#include "scan/scan.h"

/* Lists absolute paths, sorted, with each file once however many links lead to it. What cannot be
 * read is passed over with a warning, unless `sources` names it. It leaves no footprint, since
 * every run walks. */
bool walk_project(struct arena *arena, const struct scan_options *options, struct strings *paths,
                  struct error *err);

#endif
