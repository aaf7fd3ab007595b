/* trail.h: one kernel in full: its contract, its winners and the ideas that led to them. */
#ifndef KFORGE_REPORT_TRAIL_H
#define KFORGE_REPORT_TRAIL_H

#include "report/job.h"

#include <stdio.h>

/* The jobs are all of one kernel, and there is at least one. */
void trail_print(struct arena *arena, struct jobs jobs, FILE *stream);
struct json *trail_to_json(struct arena *arena, struct jobs jobs);

#endif
