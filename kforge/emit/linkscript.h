/* linkscript.h: kforge_libs.ld, a linker script that names all that the library needs here.
 *
 * CMake and Meson fix a link line when they configure. With this file on it, the first CUDA or C++
 * kernel of a project still gets its runtime. It holds only INPUT, which every linker knows. */
#ifndef KFORGE_LINKSCRIPT_H
#define KFORGE_LINKSCRIPT_H

#include "emit/output.h"

/* For a library made of `compiled`. Adds 1 to `changed` if the file's bytes change. */
bool linkscript_update(struct arena *arena, const struct emit_options *options,
                       struct outputs compiled, size_t *changed, struct error *err);

#endif
