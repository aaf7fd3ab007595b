/* object.h: what a compiled ELF object asks of the linker and the loader. Pure. */
#ifndef KFORGE_OBJECT_H
#define KFORGE_OBJECT_H

#include "base/buffer.h"
#include "base/text.h"

struct object {
    struct strings undefined;
    struct strings exported; /* without weak C++ symbols, which are the same in every object */
    size_t starters;         /* functions that run when it is loaded or unloaded */
    size_t variable_bytes;   /* writable, and shared between threads */
};

/* False unless `bytes` are a sound 64-bit object. */
bool object_read(struct arena *arena, const struct buffer *bytes, struct object *object);

#endif
