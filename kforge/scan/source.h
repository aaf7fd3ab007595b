/* source.h: the project's files as tokens. Each is read once, so a scan sees one state of it. */
#ifndef KFORGE_SOURCE_H
#define KFORGE_SOURCE_H

#include "kernel/kernel.h"
#include "source/lexer.h"
#include "source/names.h"

struct source {
    const char *path;   /* absolute, with the links among its folders resolved */
    const char *shown;  /* from the root if it is under it */
    const char *text;   /* without a byte-order mark, and with \n for every line end */
    struct hash hash;   /* of the bytes on disk */
    struct tokens code; /* without comments and what `#if 0` disables */
};

struct sources {
    struct arena *arena;
    const char *root; /* with its links resolved */
    struct names by_path;
};

/* NULL on an error, which a binary file or one over the size limit is. */
const struct source *source_load(struct sources *sources, const char *path, struct error *err);

struct location source_location(const struct source *source, const struct token *token);

/* False if the name does not end as a source file's does. */
bool source_language(const char *path, enum language *language);

/* `path` from `root`; NULL if it is not inside. */
const char *source_relative(const char *root, const char *path);

#endif
