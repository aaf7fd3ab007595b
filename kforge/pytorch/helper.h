/* helper.h: the Python program through which kforge runs a module. It runs the scan's snapshot of
 * the files, under the interpreter that PYTHON names, or else python3. */
#ifndef KFORGE_PYTORCH_HELPER_H
#define KFORGE_PYTORCH_HELPER_H

#include "kernel/kernel.h"

#define HELPER_ADVICE "install PyTorch, or set PYTHON to an interpreter that has it"

/* PyTorch's version, and the interpreter. NULL if there is no Python that has it. */
const char *helper_version(struct arena *arena);

/* Lowers the modules, `jobs` at a time, and reads the contracts off those that have none. Those
 * that can be read are, even if it fails. */
bool helper_describe(struct arena *arena, struct kernel *const *kernels, size_t count, int jobs,
                     struct error *err);

/* The start of the command that makes a runner of the module, which must have its contract. */
bool helper_serve_command(struct arena *arena, const struct kernel *kernel, struct strings *argv,
                          struct error *err);

#endif
