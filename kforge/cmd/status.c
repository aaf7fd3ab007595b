#include "cmd/command.h"
#include "cmd/plan.h"

bool status_run(const struct project *project, struct error *err)
{
    return plan_print(project, GOAL_BUILD, err);
}
