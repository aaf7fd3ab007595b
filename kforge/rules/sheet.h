/* sheet.h: the "KEY VALUE" lines that ideas, operations and recipes are described in. Pure. */
#ifndef KFORGE_SHEET_H
#define KFORGE_SHEET_H

#include "base/text.h"
#include "kernel/expr.h"

enum { SHEET_FORMAT = 1 };

struct field {
    const char *key, *value;
    struct location where; /* of the value */
};

struct sheet {
    const char *name; /* the file's, without folder and extension */
    struct location where;
    struct field *fields;
    size_t count;
};

/* The lines of a file, without a byte order mark, line ends and trailing blanks. */
struct strings sheet_lines(struct arena *arena, const char *text);

/* Reads `lines`, passing over empty ones and those that begin with '#'. Slashes that open a line
 * are not part of it. `keys` lists those allowed besides `format`, which must be SHEET_FORMAT. */
bool sheet_parse(struct arena *arena, const char *path, struct strings lines, const char *keys,
                 struct sheet *sheet, struct error *err);

/* The one line with this key. With none, `field->value` is `otherwise`; if that is NULL, it is an
 * error. */
bool sheet_field(const struct sheet *sheet, const char *key, const char *otherwise,
                 struct field *field, struct error *err);

/* All lines with this key, of which there must be one, joined by spaces. */
bool sheet_prose(struct arena *arena, const struct sheet *sheet, const char *key,
                 struct field *field, struct error *err);

bool sheet_check_names(struct arena *arena, const struct expr *expr, struct strings names,
                       struct error *err);

/* An expression that uses nothing but `names`. NULL on an error. */
const struct expr *field_expr(struct arena *arena, struct field field, struct bindings names,
                              struct error *err);

/* Fails unless `word` is among `choices`. `kind` says what it should have been: "idea". */
bool field_expect(struct arena *arena, struct field field, const char *word, const char *kind,
                  struct strings choices, struct error *err);

#endif
