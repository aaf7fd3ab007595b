/* reference.h: from an annotation to its kernel. */
#ifndef KFORGE_REFERENCE_H
#define KFORGE_REFERENCE_H

#include "scan/slice.h"
#include "scan/view.h"

/* A file as it would be compiled, which all the annotations that stand in it share. */
struct context {
    const struct source *source;
    const struct cflags *flags;
    struct inlined inlined;
    struct view view;
    struct slicer slicer;
};

/* `arena` need only last as long as the context is used. */
bool context_open(struct arena *arena, struct sources *sources, const struct cflags *flags,
                  const struct source *source, struct context *context, struct error *err);

/* Leaves the kernel without a name if a conditional keeps the function from being compiled. */
bool reference_read(struct arena *arena, struct context *context,
                    const struct annotation *annotation, struct kernel *kernel, struct error *err);

#endif
