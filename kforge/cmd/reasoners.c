#include "cmd/reasoners.h"

#include "rules/rules.h"

struct strings reasoners_names(const struct project *project)
{
    struct strings names = {0};
    strings_add(project->arena, &names, "rules");
    return names;
}

bool reasoners_open(const struct project *project, struct reasoners *reasoners, struct error *err)
{
    *reasoners = (struct reasoners){0};
    struct reasoner *rules = rules_open(project->arena, err);
    if (!rules)
        return false;
    APPEND(project->arena, reasoners->items, reasoners->count, rules);
    return true;
}
