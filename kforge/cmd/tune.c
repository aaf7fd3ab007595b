#include "cmd/build.h"
#include "cmd/command.h"

bool tune_run(const struct project *project, struct error *err)
{
    return build_project(project, GOAL_TUNE, err);
}
