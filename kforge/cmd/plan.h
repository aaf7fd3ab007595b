/* plan.h: what a run does about each job. `status` and -n print it; build and tune follow it. */
#ifndef KFORGE_PLAN_H
#define KFORGE_PLAN_H

#include "cmd/project.h"

enum goal {
    GOAL_BUILD, /* search only what misses, if `miss` says so */
    GOAL_TUNE,  /* search on, hit or miss */
};

/* Whether to search a job that was looked up. Where only the hardware is lacking, it leaves a
 * remark. */
bool plan_searches(const struct project *project, struct job *job, enum goal goal);

/* Looks up the kernels that the operands name, and prints what would become of them. */
bool plan_print(const struct project *project, enum goal goal, struct error *err);

/* The closing table or JSON; see summary.h for `miss`. */
void plan_print_summary(const struct project *project, struct jobs jobs, const char *miss,
                        FILE *stream);

#endif
