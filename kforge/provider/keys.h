/* keys.h: the providers' and remotes' keys, kept where no child, file or message can get them. */
#ifndef KFORGE_KEYS_H
#define KFORGE_KEYS_H

#include "base/arena.h"

/* Moves the keys out of the environment, and out of what /proc shows of it. Call it first in main,
 * before any child is started. */
void keys_withdraw(void);

/* What one of their variables held, without surrounding space; NULL if nothing. */
const char *keys_get(const char *variable);

/* `text` with each key replaced by its variable's name in brackets. */
const char *keys_redact(struct arena *arena, const char *text);

#endif
