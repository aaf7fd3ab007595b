/* summary.h: what build, tune and status end with. */
#ifndef KFORGE_SUMMARY_H
#define KFORGE_SUMMARY_H

#include "report/job.h"

#include <stdio.h>

/* `miss` is the outcome of a job that has no entry: "reference", or for a plan "missing". */
void summary_print(struct arena *arena, struct jobs jobs, const char *miss, FILE *stream);
struct json *summary_to_json(struct arena *arena, struct jobs jobs, const char *miss);

#endif
