/* module.h: from an annotation in a Python file to its kernel, which has no contract yet.
 *
 * The kernel's `module` is JSON:
 *
 *     {"class": "Net", "module": "nets.small", "search": ["src", ""],
 *      "files": [{"path", "shown", "text", "code"}],       `code` is the text as it is hashed
 *      "ranges": [{"name", "shape": [8, 64], "range": [0, 1]}]}
 */
#ifndef KFORGE_MODULE_H
#define KFORGE_MODULE_H

#include "scan/annotation.h"

/* Whether the file is Python, by its name. */
bool module_is_file(const char *path);

struct comments module_comments(struct arena *arena, const struct source *source);

bool module_read(struct sources *sources, const struct annotation *annotation,
                 struct kernel *kernel, struct error *err);

#endif
