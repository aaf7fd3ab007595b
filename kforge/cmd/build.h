/* build.h: the steps that `build` and `tune` share. */
#ifndef KFORGE_BUILD_H
#define KFORGE_BUILD_H

#include "cmd/plan.h"

/* Looks up, searches, emits and prints the summary. With -n it only prints the plan. */
bool build_project(const struct project *project, enum goal goal, struct error *err);

#endif
