/* runner_settings.h: the settings that send trials to other machines, and their readers. */
#ifndef KFORGE_RUNNER_SETTINGS_H
#define KFORGE_RUNNER_SETTINGS_H

#include "cmd/assignment.h"
#include "fleet/fleet.h"

struct prefixes {
    struct strings *items;
    size_t count;
};

struct runner_settings {
    struct prefixes prefixes;
    int copies;          /* of each prefix */
    const char *program; /* kforge, as the other side finds it */
    double timeout;
};

assignment_reader runners_read_prefixes, runners_read_copies, runners_read_program;

/* NULL if no runner is set. */
struct fleet *runners_open(struct arena *arena, const struct runner_settings *runners,
                           struct notes notes);

#endif
