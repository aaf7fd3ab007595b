/* assignment.h: one setting as it was written, and readers for the kinds of value. Pure. */
#ifndef KFORGE_ASSIGNMENT_H
#define KFORGE_ASSIGNMENT_H

#include "base/error.h"
#include "base/text.h"

/* Each beats those before it. */
enum origin { ORIGIN_DEFAULT, ORIGIN_USER, ORIGIN_PROJECT, ORIGIN_ENVIRONMENT, ORIGIN_FLAG };

struct assignment {
    const char *name;  /* as it was written: "max_time", "--max-time", "KFORGE_MAX_TIME" */
    const char *value; /* trimmed, with its quotes */
    enum origin origin;
    const char *base;      /* the folder that relative paths start from */
    struct location where; /* of the value, in a file */
    int name_column;
};

struct assignments {
    struct assignment *items;
    size_t count;
};

/* Stores the value in `field`, which holds what the origins before this one gave. */
typedef bool assignment_reader(struct arena *arena, const struct assignment *assignment,
                               void *field, struct error *err);

assignment_reader assignment_bool;     /* bool: true, yes, on, 1 and their opposites */
assignment_reader assignment_count;    /* int, from 0 */
assignment_reader assignment_positive; /* int, from 1 */
assignment_reader assignment_duration; /* double, in seconds, above 0: "90", "1.5m", "1h 30m" */
assignment_reader assignment_limit;    /* the same, or 0 for "0", "none" and "auto" */
assignment_reader assignment_size;     /* double, in bytes, above 0: "500M", "1.5 GiB" */
assignment_reader assignment_path;     /* const char *, absolute */
assignment_reader assignment_list;     /* struct strings; quotes protect spaces and commas */
assignment_reader assignment_words;    /* struct strings, whose items can hold neither */
assignment_reader assignment_places;   /* struct strings: absolute paths, and URLs */

/* The value without the quotes around it, if it has any. */
const char *assignment_text(struct arena *arena, const struct assignment *assignment);

/* Finds the value among `choices`, which are separated by spaces. */
bool assignment_choice(struct arena *arena, const struct assignment *assignment,
                       const char *choices, int *index, struct error *err);

/* Splits the value at white space, and at the commas that `separates` accepts. */
typedef bool comma_rule(const char *item, const char *rest);
bool assignment_split(struct arena *arena, const struct assignment *assignment,
                      comma_rule *separates, struct strings *items, struct error *err);

/* Fails with "NAME is 'VALUE'; " and the advice. */
bool assignment_refuse(const struct assignment *assignment, const char *advice, struct error *err);

/* Fails if a project's file is the origin, since it may not do `what`. The value is not quoted. */
bool assignment_check_trusted(const struct assignment *assignment, const char *what,
                              struct error *err);

/* `path` made absolute, from `base` or from the home folder for "~/". */
const char *assignment_locate(struct arena *arena, const char *base, const char *path);

#endif
