/* constant.h: the values of a file's integer macros, enumerators and constants. Pure. */
#ifndef KFORGE_CONSTANT_H
#define KFORGE_CONSTANT_H

#include "scan/view.h"

/* A name in an annotation, which may be `sizeof(TYPE)`. False if it is no integer constant. */
bool constant_of_name(struct view *view, const char *name, long long *value);

/* The expanded tokens from `at` to `end`, which are inside `from`. */
bool constant_of_code(struct view *view, const struct item *from, const struct code *code,
                      size_t at, size_t end, long long *value);

#endif
