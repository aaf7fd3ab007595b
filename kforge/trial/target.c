#include "trial/target.h"

#include "base/host.h"
#include "trial/blocks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { COPY_REPEATS = 3 };

/* A GPU is a tenth slower just after gigabytes were freed, as at the end of another run's turn. */
static const double GPU_COPY_SECONDS = 0.25;

bool target_open(const struct workshop *workshop, struct arena *arena, bool gpu,
                 struct target *target, struct error *err)
{
    struct harness harness;
    if (!harness_build(workshop, arena, gpu, &harness, err))
        return false;
    *target = (struct target){.workshop = workshop, .runner = harness.runner, .gpu = -1};
    if (!gpu) {
        target->machine = machine_open_cpu();
        return true;
    }

    /* Never unloaded: the CUDA runtime within it has exit handlers. */
    void *library = dlopen(harness.machine, RTLD_NOW);
    machine_open_function *open_cuda =
        library ? (machine_open_function *)dlsym(library, MACHINE_OPEN_CUDA) : NULL;
    if (!open_cuda)
        return error_set(err, "cannot load the judge's harness: %s", dlerror());
    target->gpu = arch_find_gpu(workshop->options->arch, workshop->options->gpu_rank);
    target->machine = open_cuda(target->gpu);
    return target_is_sound(target, err);
}

void target_close(struct target *target)
{
    if (target->machine) {
        blocks_free_spares(target->machine);
        target->machine->ops->close(target->machine);
    }
    *target = (struct target){0};
}

bool target_is_sound(const struct target *target, struct error *err)
{
    return !target->machine->fault[0] ||
           error_set(err, "the judge's own work on the device failed: %s", target->machine->fault);
}

/* In /tmp whatever TMPDIR says, since all processes must agree on it. Another user's file there
 * can be opened, though not with O_CREAT. */
static int open_lock(const char *path)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const mode_t everyone = S_IRUSR | S_IRGRP | S_IROTH;
    int fd = open(path, flags | O_CREAT | O_EXCL, everyone);
    if (fd >= 0)
        fchmod(fd, everyone);
    return fd >= 0 || errno != EEXIST ? fd : open(path, flags);
}

int target_lock(const struct target *target, struct notes notes)
{
    char path[128];
    snprintf(path, sizeof path, "/tmp/kforge-device-%s.lock", target->machine->identity);
    int fd = open_lock(path);
    if (fd < 0) {
        note(notes, NOTE_WARNING, "cannot open %s (%s), so other runs may disturb the timing", path,
             strerror(errno));
    } else if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        note(notes, NOTE_DETAIL, "waiting for another kforge to finish with %s",
             target->machine->name);
        while (flock(fd, LOCK_EX) != 0 && errno == EINTR) {}
    }
    return fd;
}

double target_measure_copy(const struct target *target)
{
    struct machine *machine = target->machine;
    size_t bytes = target->gpu >= 0 ? (size_t)1 << 30 : (size_t)48 << 20;
    size_t room = machine->ops->free_memory(machine) / 4;
    bytes = bytes < room ? bytes : room;

    double best = INFINITY;
    struct block from = {0}, to = {0};
    if (machine->ops->allocate(machine, bytes, false, &from) &&
        machine->ops->allocate(machine, bytes, false, &to)) {
        /* Pages that were never written are all the same page, which is no test of memory. */
        machine->ops->time_copy(machine, from.address, to.address, bytes);
        double until = target->gpu >= 0 ? host_now() + GPU_COPY_SECONDS : 0;
        for (int i = 0; i < COPY_REPEATS || host_now() < until; i++)
            best = fmin(best, machine->ops->time_copy(machine, to.address, from.address, bytes));
    }
    machine->ops->release(machine, &from);
    machine->ops->release(machine, &to);
    return 2 * (double)bytes / best;
}
