/* command.h: the commands, each in a file of its own. */
#ifndef KFORGE_COMMAND_H
#define KFORGE_COMMAND_H

#include "base/error.h"

struct project;

/* Prints its result. After a failure, `err` holds the exit status and what is left to say. */
typedef bool command_runner(const struct project *project, struct error *err);

command_runner build_run, tune_run, status_run, show_run, try_run, verify_run, dataset_run,
    cache_run, lock_run, makefile_run, init_run, doctor_run, report_run;

struct command {
    const char *name;
    const char *operands; /* for help: "NAME FILE..." */
    size_t fewest, most;
    command_runner *run;
    bool changes_nothing;
    const char *help;
    bool settings_only;       /* the project comes without its kernels and cache */
    const char *failure_text; /* for standard output, where the caller ignores the exit status */
};

extern const struct command commands[];
extern const size_t command_count;

/* NULL if there is none. */
const struct command *command_find(const char *name);

#endif
