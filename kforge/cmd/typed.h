/* typed.h: text files as people save and type them. */
#ifndef KFORGE_TYPED_H
#define KFORGE_TYPED_H

#include "base/error.h"

/* The file as UTF-8 with LF line ends and no byte order mark. NULL, with STATUS_USAGE, if it cannot
 * be read, is over `limit` bytes or is not text. */
const char *typed_read(struct arena *arena, const char *path, size_t limit, struct error *err);

/* With ASCII for the spaces and quotes that word processors and web pages put in. */
const char *typed_plain(struct arena *arena, const char *text);

#endif
