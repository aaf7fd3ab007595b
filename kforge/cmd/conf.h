/* conf.h: the lines of a kforge.conf. It knows nothing of what the settings mean.
 *
 *     # a comment; so is a line that starts with ; or //
 *     key = value   # another
 *     key: a value that \
 *          goes on
 */
#ifndef KFORGE_CONF_H
#define KFORGE_CONF_H

#include "cmd/assignment.h"

#define CONF_NAME "kforge.conf"

/* Adds a copy of `model` to `list` for each line, with the name, value and place filled in. */
bool conf_parse(struct arena *arena, const char *text, struct assignment model,
                struct assignments *list, struct error *err);

#endif
