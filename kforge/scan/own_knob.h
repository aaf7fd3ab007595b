/* own_knob.h: what a name on a `tune` line is in the code, and how to leave its value open. Pure.
 */
#ifndef KFORGE_OWN_KNOB_H
#define KFORGE_OWN_KNOB_H

#include "scan/view.h"

struct own_knob {
    const struct mention *mention;
    enum {
        KNOB_MACRO,     /* of the file, or of a -D flag */
        KNOB_UNDEFINED, /* a macro that only the `tune` line defines */
        KNOB_CONSTANT,  /* or a variable or an enumerator: anything declared as `NAME = VALUE` */
        KNOB_PARAMETER, /* of the reference */
    } kind;
    const char *macro; /* that stands for it in the open form */
    long long first;   /* of its values */
};

struct own_knob own_knob_find(struct arena *arena, const struct view *view,
                              const struct kernel *kernel, const struct mention *mention);

/* Changes `open`'s slice and flags so that the knob's macro is undefined, and gives it its value.
 */
bool own_knob_open(struct arena *arena, const struct own_knob *knob, struct kernel *open,
                   struct error *err);

#endif
