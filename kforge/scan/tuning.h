/* tuning.h: an annotation's `tune` lines, held against the code that they tune. Pure.
 *
 * The reference keeps the values that its source or its shapes give the knobs. Beside it the scan
 * makes an open form, in which a macro stands for each. */
#ifndef KFORGE_TUNING_H
#define KFORGE_TUNING_H

#include "kernel/knobs.h"
#include "scan/contract.h"

struct tuning {
    struct arena *arena;
    struct view *view;
    const struct annotation *annotation;
    struct kernel *kernel;
    struct own_knob *knobs; /* one for each of the annotation's */
    struct knobs space;     /* under the macros' names */
    struct strings swayed;  /* the knobs, and the macros and constants that are made of them */
    struct error *err;
};

/* Once the signature is read. `plain` gets the annotation as it would be without knobs. */
bool tuning_read(struct tuning *tuning, struct annotation *plain);

/* Puts the names of the knobs back into a launch that contract_bind has made of `plain`. */
void tuning_keep_in_launch(struct tuning *tuning, struct launch *launch);

/* Once the kernel has its slice: makes its open form. */
bool tuning_open(struct tuning *tuning);

#endif
