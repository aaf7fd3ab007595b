#include "cmd/command.h"

#include "base/text.h"

#include <stdint.h>

const struct command commands[] = {
    {"build", "[NAME...]", 0, SIZE_MAX, build_run, false,
     "search for the kernels that are not cached, and emit all (the default)"},
    {"tune", "[NAME...]", 0, SIZE_MAX, tune_run, false, "search on from the present winners"},
    {"status", "[NAME...]", 0, SIZE_MAX, status_run, true, "say what a build would do, and why"},
    {"show", "NAME", 1, 1, show_run, true, "print a kernel's contract, winner and trail of ideas"},
    {"try", "NAME FILE...", 2, SIZE_MAX, try_run, false, "judge and time your own candidates"},
    {"verify", "[NAME...]", 0, SIZE_MAX, verify_run, false,
     "judge cached winners again, and revoke those that fail"},
    {"dataset", "[NAME...]", 0, SIZE_MAX, dataset_run, true,
     "print every attempt of the searches as JSON Lines"},
    {.name = "report", .operands = "", .help = "write an HTML page of the searches"},

    {.name = "cache", .operands = "ACTION", .help = "look after and share the cache"},
    {.name = "lock", .operands = "", .help = "pin the winners in kforge.lock"},
    {.name = "init", .operands = "", .help = "write a kforge.conf"},
    {.name = "doctor", .operands = "", .help = "say what is present and what is missing"},
};
const size_t command_count = COUNT_OF(commands);

const struct command *command_find(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (text_equal(commands[i].name, name))
            return &commands[i];
    return NULL;
}
