/* shelf.h: the rule files of a run: a project's own, and those that are built in. */
#ifndef KFORGE_SHELF_H
#define KFORGE_SHELF_H

#include "base/embedded.h"
#include "base/error.h"

enum rule_kind { RULE_IDEA, RULE_OPERATION, RULE_RECIPE, RULE_BLOCK, RULE_NONE };

struct shelf {
    const struct embedded_file *files; /* the project's come first */
    size_t count, own_count;
};

/* What a path from a project's root holds, by its folder and extension. */
enum rule_kind shelf_kind(const char *path);

struct shelf shelf_built_in(void);

/* Adds the files under `root`/rules to the built-in ones. One with a built-in file's path takes its
 * place, unless it is a mere copy. They are not parsed. */
bool shelf_read(struct arena *arena, const char *root, struct shelf *shelf, struct error *err);

/* NULL if there is none. */
const struct embedded_file *shelf_find(struct shelf shelf, const char *path);

bool shelf_is_own(struct shelf shelf, const char *path);

/* "project:DIGEST", which changes with the project's files. NULL if it has none. */
const char *shelf_label(struct arena *arena, struct shelf shelf);

#endif
