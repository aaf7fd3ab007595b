/* target.h: the device that trials run on: its machine, its measured limits and its lock. */
#ifndef KFORGE_TRIAL_TARGET_H
#define KFORGE_TRIAL_TARGET_H

#include "base/note.h"
#include "trial/harness.h"
#include "trial/harness/machine.h"

struct target {
    const struct workshop *workshop;
    struct machine *machine;
    const char *runner; /* the program */
    int gpu;            /* CUDA's number for it; -1: the CPU */
};

/* With `gpu`, the one of the workshop's architecture. */
bool target_open(const struct workshop *workshop, struct arena *arena, bool gpu,
                 struct target *target, struct error *err);
void target_close(struct target *target);

/* Fails if the machine has had a fault, after which nothing that it said may be believed. */
bool target_is_sound(const struct target *target, struct error *err);

/* Waits until no other kforge process, of any user, is using the device. Returns a descriptor to
 * close, or -1 after a warning. */
int target_lock(const struct target *target, struct notes notes);

/* Bytes a second, read plus written, of a copy that is too large for the cache. */
double target_measure_copy(const struct target *target);

struct machine *machine_open_cpu(void);

#endif
