/* isolate.h: keeps the names of one translation unit from meeting those of another. Pure. */
#ifndef KFORGE_ISOLATE_H
#define KFORGE_ISOLATE_H

#include "kernel/kernel.h"

struct isolation {
    enum language language;
    struct strings flags; /* for their macros */
    const char *prefix;
    const char *also; /* a name that gets the prefix whatever it is; may be NULL */
};

/* Gives the prefix to the functions, variables and namespaces that the text defines for the linker,
 * and to its C++ types, whose members the linker would merge. Operators and overloads of library
 * functions must keep their names, and become static. Compilers count the same lines as before. */
char *isolate(struct arena *arena, const char *text, const struct isolation *isolation);

#endif
