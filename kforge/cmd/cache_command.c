/* `kforge cache`: finds the action, and opens as much of the project as it needs. */
#include "cmd/cache_actions.h"
#include "cmd/command.h"

enum trait {
    TAKES_FILE = 1 << 0,
    TAKES_NAMES = 1 << 1, /* and so needs the project's kernels */
    TAKES_ALL = 1 << 2,
    TAKES_UNBEATEN = 1 << 3,
    TAKES_LIMITS = 1 << 4,
    ONLY_READS = 1 << 5,
    PUSHES = 1 << 6,
    NEEDS_NO_CACHE = 1 << 7,
};

static const struct action {
    const char *name, *usage;
    cache_action *run;
    unsigned traits;
} actions[] = {
    {"stats", "", cache_action_stats, ONLY_READS},
    {"list", "", cache_action_list, ONLY_READS},
    {"check", "", cache_action_check, 0},
    {"gc", " [--max-size SIZE] [--max-age TIME]", cache_action_gc, TAKES_LIMITS},
    {"push", " [--unbeaten] [--all | NAME...]", cache_action_push,
     TAKES_NAMES | TAKES_ALL | TAKES_UNBEATEN | PUSHES},
    {"pull", " [NAME...]", cache_action_pull, TAKES_NAMES},
    {"export", " FILE [--all | NAME...]", cache_action_export,
     TAKES_FILE | TAKES_NAMES | TAKES_ALL},
    {"import", " FILE", cache_action_import, TAKES_FILE},
    {"keygen", " FILE", cache_action_keygen, TAKES_FILE | NEEDS_NO_CACHE},
};

struct strings cache_action_names(struct arena *arena)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        strings_add(arena, &names, actions[i].name);
    return names;
}

static const struct action *find_action(struct arena *arena, struct strings words,
                                        struct error *err)
{
    const char *word = words.count ? words.items[0] : "";
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (text_equal(actions[i].name, word))
            return &actions[i];
    struct strings names = cache_action_names(arena);
    const char *closest = words.count ? text_closest(word, names) : NULL;
    if (closest)
        (void)error_usage(err, "'%s' is no action; did you mean '%s'?", word, closest);
    else
        (void)error_usage(err, "usage: kforge cache %s", strings_join(arena, names, "|"));
    return NULL;
}

static bool read_operands(const struct action *action, const struct arguments *arguments,
                          struct cache_operands *operands, struct error *err)
{
    struct strings rest = {arguments->operands.items + 1, arguments->operands.count - 1};
    *operands = (struct cache_operands){.names = rest};
    if (action->traits & TAKES_FILE && rest.count)
        *operands = (struct cache_operands){rest.items[0], {rest.items + 1, rest.count - 1}};

    unsigned used = (operands->names.count ? TAKES_NAMES : 0) | (arguments->all ? TAKES_ALL : 0) |
                    (arguments->unbeaten ? TAKES_UNBEATEN : 0) |
                    (arguments->max_size > 0 || arguments->max_age > 0 ? TAKES_LIMITS : 0);
    if (used & ~action->traits || (action->traits & TAKES_FILE && !operands->file) ||
        (arguments->all && operands->names.count))
        return error_usage(err, "usage: kforge cache %s%s", action->name, action->usage);
    return true;
}

static bool open_cache(struct project *project, const struct action *action, struct error *err)
{
    struct cache_options cache = project_cache_options(project);
    cache.read_only |= action->traits & ONLY_READS;
    cache.push = action->traits & PUSHES;
    cache.patient = true;
    project->cache = cache_open(&cache, err);
    return project->cache != NULL;
}

bool cache_run(const struct project *settings_only, struct error *err)
{
    struct project project = *settings_only;
    const struct action *action = find_action(project.arena, project.arguments->operands, err);
    struct cache_operands operands;
    if (!action || !read_operands(action, project.arguments, &operands, err))
        return false;

    if (action->traits & TAKES_NAMES && !project.arguments->all &&
        !(project_scan(&project, err) && project_check_names(&project, operands.names, err)))
        return false;
    bool ok = (action->traits & NEEDS_NO_CACHE || open_cache(&project, action, err)) &&
              action->run(&project, operands, err);
    cache_close(project.cache);
    return ok;
}
