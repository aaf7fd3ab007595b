/* settings.h: every setting, declared once, and the places that it can come from. */
#ifndef KFORGE_SETTINGS_H
#define KFORGE_SETTINGS_H

#include "cmd/assignment.h"
#include "cmd/model_settings.h"
#include "cmd/runner_settings.h"
#include "cmd/sharing_settings.h"
#include "search/result.h"
#include "trial/judge.h"

enum miss { MISS_TUNE, MISS_REFERENCE, MISS_FAIL };

struct cache_folders {
    const char *entries; /* the setting */
    const char *harness; /* the same, unless a project chose it: kforge runs what it finds here */
};

/* Paths are absolute, but for those in `exclude`, `flags` and `libs`, which start at the root. */
struct config {
    const char *root;
    struct strings sources, exclude, flags, libs;
    struct strings arch, gpu_arch; /* once loaded, the first includes the second */
    const char *out, *name_space;
    enum miss miss;
    struct cache_folders cache_dir;
    struct sharing_settings sharing;
    struct effort effort;
    bool recipes, rewrites;
    int repairs, patience, finalists;
    struct model_settings model;
    double max_total_time; /* 0: no limit */
    double trial_time;     /* 0: the judge decides */
    enum confinement confinement;
    struct runner_settings runners;
};

struct setting {
    const char *name;
    const char *kind; /* of its value, for help: "N", "TIME". Repeated "LIST" flags add up. */
    const char *initial;
    assignment_reader *read;
    size_t offset; /* in struct config */
    const char *help;
};

extern const struct setting settings[];
extern const size_t setting_count;

/* Whatever the letter case, and with '-' or ' ' for '_'. NULL if there is none. */
const struct setting *settings_find(const char *name);

/* "--max-time" */
char *settings_flag(struct arena *arena, const struct setting *setting);

/* Its help, with its default. */
const char *settings_meaning(struct arena *arena, const struct setting *setting);

/* The default of cache_dir. */
const char *settings_usual_cache(struct arena *arena);

/* Finds the root from the current folder, and reads the defaults, the user's file, the project's,
 * the environment and `flags`, whose names are those of settings_flag. */
bool settings_load(struct arena *arena, struct assignments flags, struct notes notes,
                   struct config *config, struct error *err);

#endif
