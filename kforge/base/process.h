/* process.h: starts every child, from an argument vector and never through a shell.
 *
 * A child gets a session and process group of its own. The whole group is killed when the child
 * ends, at its deadline, and when kforge dies. */
#ifndef KFORGE_PROCESS_H
#define KFORGE_PROCESS_H

#include "base/buffer.h"
#include "base/error.h"

enum { PROCESS_CHANNEL = 3 }; /* where the child finds `channel` */

struct process {
    const char *const *argv;        /* NULL-terminated; argv[0] is looked up in our PATH */
    const char *const *environment; /* NULL: ours */
    const char *folder;             /* NULL: ours */
    const char *input;              /* standard input; NULL: empty */
    double timeout;                 /* seconds; 0: none */
    size_t output_limit;            /* bytes kept of each stream; 0: 1 MiB */
    bool separate_errors;           /* standard error goes to `errors`, not `output` */
    int channel;                    /* a descriptor to pass on; 0: none */

    /* Runs in the child just before exec, so it may only make system calls. False, with errno
     * set, means that the child could not be started. */
    bool (*prepare)(const void *context);
    const void *context;
};

struct process_result {
    enum { PROCESS_EXITED, PROCESS_SIGNALED, PROCESS_TIMED_OUT } end;
    int code; /* exit status or signal number */
    struct buffer output, errors;
};

/* Returns false only if the child could not be started. The caller frees the result either way. */
bool process_run(const struct process *process, struct process_result *result, struct error *err);

/* The same for several, at most `jobs` at a time, and no more than make's jobserver allows. One
 * whose argv is NULL is passed over. */
bool process_run_all(const struct process *processes, size_t count, int jobs,
                     struct process_result *results, struct error *err);

bool process_succeeded(const struct process_result *result);
/* "exited with status 1", "was killed by signal 11 (Segmentation fault)" or "timed out". */
char *process_describe(struct arena *arena, const struct process_result *result);
void process_result_free(struct process_result *result);

/* A child that we talk to while it runs. NULL if it could not be started. */
struct child *child_start(const struct process *process, struct error *err);

/* Collects the child's output until `fd` can be read. False at `deadline`, a host_now time. */
bool child_await(struct child *child, int fd, double deadline);

/* Collects the children's output for a moment. Returns the index of one that has ended or outlived
 * its timeout, or else `count`. Slots may be NULL. */
size_t child_find_due(struct child *const *children, size_t count);

/* Sends a signal to the child's whole group. */
void child_signal(const struct child *child, int signal);

/* Gives the child `grace` seconds to end by itself, kills its group and frees it. */
void child_finish(struct child *child, double grace, struct process_result *result);

#endif
