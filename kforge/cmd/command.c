#include "cmd/command.h"

#include "base/text.h"

#include <stdint.h>

const struct command commands[] = {
    {"build", "[NAME...]", 0, SIZE_MAX, build_run,
     .help = "search for the kernels that are not cached, and emit all (the default)"},
    {"tune", "[NAME...]", 0, SIZE_MAX, tune_run, .help = "search on from the present winners"},
    {"status", "[NAME...]", 0, SIZE_MAX, status_run, .changes_nothing = true,
     .help = "say what a build would do, and why"},
    {"show", "NAME", 1, 1, show_run, .changes_nothing = true,
     .help = "print a kernel's contract, winner and trail of ideas"},
    {"try", "NAME FILE...", 2, SIZE_MAX, try_run, .help = "judge and time your own candidates"},
    {"verify", "[NAME...]", 0, SIZE_MAX, verify_run,
     .help = "judge cached winners again, and revoke those that fail"},
    {"report", "[NAME...]", 0, SIZE_MAX, report_run, .changes_nothing = true,
     .help = "write an HTML page of the winners and their searches"},
    {"dataset", "[NAME...]", 0, SIZE_MAX, dataset_run, .changes_nothing = true,
     .help = "print every attempt of the searches as JSON Lines"},
    {"cache", "ACTION", 0, SIZE_MAX, cache_run, .settings_only = true,
     .help = "stats, list, check, gc, push, pull, export FILE, import FILE or keygen FILE"},
    {"lock", "[NAME...]", 0, SIZE_MAX, lock_run, .help = "pin the winners in kforge.lock"},
    /* Make stops at an `include` of a file that does not exist. */
    {"makefile", "", 0, 0, makefile_run, .settings_only = true,
     .failure_text = "kforge-makefile-failed",
     .help = "for a Makefile's line 'include $(shell kforge makefile)'"},
    {"init", "[FILE...]", 0, SIZE_MAX, init_run, .settings_only = true,
     .help = "write a kforge.conf, and print drafts of annotations"},
    {"doctor", "", 0, 0, doctor_run, .changes_nothing = true, .settings_only = true,
     .help = "say what is present, what is missing, and how to get it"},
};
const size_t command_count = COUNT_OF(commands);

const struct command *command_find(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (text_equal(commands[i].name, name))
            return &commands[i];
    return NULL;
}
