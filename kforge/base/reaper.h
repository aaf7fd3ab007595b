/* reaper.h: a watchdog process that cleans up after kforge, however kforge ends.
 *
 * It waits for a pipe to close, then kills the process groups that are still registered and
 * removes the scratch folder. Unlike a signal handler, that also works after SIGKILL. */
#ifndef KFORGE_REAPER_H
#define KFORGE_REAPER_H

#include "base/error.h"

#include <sys/types.h>

/* Starts the watchdog unless it runs already. The other calls need it. */
bool reaper_start(struct error *err);

/* Both are safe between fork and exec. */
void reaper_watch(pid_t group);
void reaper_forget(pid_t group);

/* A new, empty folder of this user's alone, under TMPDIR, that goes when kforge does. */
char *reaper_scratch_folder(struct arena *arena, struct error *err);

#endif
