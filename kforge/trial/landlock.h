/* landlock.h: confinement without namespaces: Landlock for files, and seccomp for the rest. */
#ifndef KFORGE_LANDLOCK_H
#define KFORGE_LANDLOCK_H

#include "base/text.h"

struct landlock_paths {
    struct strings readable;
    struct strings devices; /* files, or folders of them, that may be written but not made */
    const char *writable;
};

/* Confines this process for good. Absent paths are passed over. Safe between fork and exec. */
bool landlock_enter(const struct landlock_paths *paths);

#endif
