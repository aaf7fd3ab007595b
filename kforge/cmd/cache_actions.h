/* cache_actions.h: what `kforge cache ACTION` can do. */
#ifndef KFORGE_CACHE_ACTIONS_H
#define KFORGE_CACHE_ACTIONS_H

#include "cmd/project.h"

/* `file` is NULL for an action that takes none. `names` are those of kernels. */
struct cache_operands {
    const char *file;
    struct strings names;
};

typedef bool cache_action(const struct project *project, struct cache_operands operands,
                          struct error *err);

struct strings cache_action_names(struct arena *arena);

/* cache_upkeep.c */
cache_action cache_action_stats, cache_action_list, cache_action_check, cache_action_gc;

/* cache_sharing.c */
cache_action cache_action_push, cache_action_pull, cache_action_export, cache_action_import,
    cache_action_keygen;

#endif
