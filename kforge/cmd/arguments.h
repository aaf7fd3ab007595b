/* arguments.h: the command line. Options may stand before or after the command. Pure. */
#ifndef KFORGE_ARGUMENTS_H
#define KFORGE_ARGUMENTS_H

#include "cmd/assignment.h"

struct arguments {
    struct strings words; /* all of it, as it was given */
    const struct command *command;
    bool command_given; /* false: `build` is implied */
    struct strings operands;
    struct assignments settings;
    struct strings folders;        /* of each -C, in order */
    const char *output, *generate; /* NULL: not given */
    int jobs;                      /* 0: one for each core */
    bool dry_run, quiet, verbose, json, help, version, lib, link, brief, keep, quick, all, unbeaten;
    bool torch;
    double max_size, max_age; /* in bytes and seconds; 0: not given */
};

struct option {
    char letter; /* 0: none */
    const char *name;
    const char *kind;        /* of its value, for help; NULL: it sets a bool */
    assignment_reader *read; /* for one that has a value */
    size_t offset;           /* in struct arguments */
    const char *commands;    /* those that take it, separated by spaces; NULL: all */
    const char *help;
};

extern const struct option options[];
extern const size_t option_count;

bool option_serves(struct arena *arena, const struct option *option, const struct command *command);

/* For help: "-j, --jobs N", and what it does, with the commands that take it. */
const char *option_usage(struct arena *arena, const struct option *option);
const char *option_meaning(struct arena *arena, const struct option *option);

/* `argv` is NULL-terminated, and does not hold the program's name. */
bool arguments_parse(struct arena *arena, const char *const *argv, struct arguments *arguments,
                     struct error *err);

#endif
