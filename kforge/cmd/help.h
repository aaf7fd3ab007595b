/* help.h: --help, from the tables of commands, options and settings. */
#ifndef KFORGE_HELP_H
#define KFORGE_HELP_H

#include "cmd/command.h"

/* For one command, or for the program if `command` is NULL. */
void help_print(struct arena *arena, const struct command *command, FILE *stream);

/* A manual page, or a shell's completions. */
bool help_generate(struct arena *arena, const char *kind, FILE *stream, struct error *err);

#endif
