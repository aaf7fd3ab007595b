/* signature.h: the annotated function's name, result and parameters. Pure. */
#ifndef KFORGE_SIGNATURE_H
#define KFORGE_SIGNATURE_H

#include "scan/view.h"

struct signature {
    const char *name;     /* the function's own, without namespace or template arguments */
    bool is_global;       /* a __global__ kernel */
    struct buffer checks; /* assertions on the sizes of structs, for the end of the slice */
};

/* Reads `view->function`, and fills in the kernel's `function`, `returns_status`,
 * `stream_position`, `inputs` and `params`, with their roles but without extents and bounds. The
 * caller frees the checks. */
bool signature_read(struct arena *arena, struct view *view, const struct annotation *annotation,
                    struct signature *signature, struct kernel *kernel, struct error *err);

#endif
