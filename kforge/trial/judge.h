/* judge.h: compiles, checks and times candidates for one kernel, architecture and shape.
 *
 * A bad candidate is a verdict. An operation returns false only when judging cannot go on:
 * STATUS_WAITING if the hardware is absent, STATUS_USAGE if the reference or its annotation is at
 * fault, and otherwise STATUS_FAILED. Verdicts live in the arena that is passed. A source has its
 * knobs applied and defines the kernel's public name. */
#ifndef KFORGE_JUDGE_H
#define KFORGE_JUDGE_H

#include "base/note.h"
#include "kernel/kernel.h"
#include "target/arch.h"
#include "trial/verdict.h"

struct judge {
    const struct judge_ops *ops; /* first member of an implementation */
    const double *queued; /* the seconds so far that other runs have kept it waiting; may be NULL */
};

struct baseline {
    struct device device;
    struct verdict reference;
};

/* Hears each verdict as soon as it is known, in any order. False stops the screening. */
struct verdict_sink {
    bool (*take)(void *context, size_t index, const struct verdict *verdict);
    void *context;
};

struct judge_ops {
    /* Checks the reference and times it. The next two do that by themselves if need be. */
    bool (*baseline)(struct judge *judge, struct arena *arena, struct baseline *baseline,
                     struct error *err);

    /* The cheap checks, and a time. Enough to steer a search, and never enough to emit. A source
     * whose compiled code this judge has seen gets the earlier verdict. */
    bool (*screen)(struct judge *judge, struct arena *arena, struct strings sources,
                   struct verdict_sink sink, struct error *err);

    /* Every check, on fresh inputs. The sources and the reference are timed side by side. */
    bool (*certify)(struct judge *judge, struct arena *arena, struct strings sources,
                    struct verdict *verdicts, struct verdict *reference, struct error *err);

    /* Only what needs no device: a pass has no time, and says nothing about results. */
    bool (*compile)(struct judge *judge, struct arena *arena, struct strings sources,
                    struct verdict *verdicts, struct error *err);

    void (*close)(struct judge *judge);
};

enum confinement {
    CONFINE_AUTO,     /* the best that works here, or none, with a warning */
    CONFINE_REQUIRED, /* the best that works here, or an error */
    CONFINE_BUBBLEWRAP,
    CONFINE_LANDLOCK,
    CONFINE_NONE,
};

struct judge_options {
    const struct kernel *kernel;
    size_t shape;
    struct arch arch;
    int gpu_rank;          /* which of the GPUs of that architecture, from 0 */
    struct strings libs;   /* linker flags that the reference needs */
    const char *cache_dir; /* keeps the compiled harness */
    int jobs;              /* parallel compiles; at least 1 */
    enum confinement confinement;
    double trial_time; /* the seconds that a call may take; 0: worked out from the reference's */
    struct notes notes;
};

/* Does no work yet. It borrows what the options point to until it is closed. */
struct judge *judge_open(const struct judge_options *options);

#endif
