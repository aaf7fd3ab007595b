/* workshop.h: compiles translation units into libraries that a runner can load. */
#ifndef KFORGE_WORKSHOP_H
#define KFORGE_WORKSHOP_H

#include "kernel/unit.h"
#include "target/toolchain.h"
#include "trial/jail.h"

struct workshop {
    const struct judge_options *options;
    struct compiler cc, nvcc; /* nvcc only for a GPU */
    struct jail jail;
    const char *shelf; /* the folder of the candidates' libraries, which their runners may read */
};

enum program_kind {
    PROGRAM_CANDIDATE, /* confined and inspected; the others are the user's own code */
    PROGRAM_REFERENCE,
    PROGRAM_ORIGINAL, /* the reference's whole file, which may need the rest of its project */
    PROGRAM_INPUTS,
};

struct program {
    /* What to build. */
    enum program_kind kind;
    const struct kernel *kernel;
    const char *source; /* of a candidate */
    bool with_lines;    /* a tool can name the source line of a device instruction */

    /* What came of it. */
    struct verdict verdict;
    const char *library; /* lasts as long as kforge runs */
    struct strings host; /* for a module instead: the command that runs it inside a runner */
};

bool workshop_open(struct arena *arena, const struct judge_options *options,
                   struct workshop *workshop, struct error *err);

/* Builds them in parallel. Code that does not compile or is forbidden is a verdict. */
bool workshop_build(const struct workshop *workshop, struct arena *arena,
                    struct program *const *programs, size_t count, struct error *err);

/* The flags that link the toolkit's shared runtime, and find it again at run time. */
struct strings workshop_cuda_runtime(const struct workshop *workshop, struct arena *arena);

#endif
