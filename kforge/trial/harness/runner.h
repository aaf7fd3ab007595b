/* runner.h: what a target supplies to the runner's main loop. */
#ifndef KFORGE_HARNESS_RUNNER_H
#define KFORGE_HARNESS_RUNNER_H

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Unmapped addresses on either side of a block, so that a stray access faults. */
#define RUNNER_MOAT ((size_t)64 << 20)

struct call {
    entry_function *entry;
    uint64_t arguments[PROTOCOL_SETS][PROTOCOL_PARAMS];
    void *last;
};

/* The main loop, until the judge hangs up. Python calls it in a shared library, with an entry of
 * its own, untimed steps around that, and one that frees its spare memory; otherwise the four are
 * NULL, and the entry is loaded. */
void runner_serve(int gpu, size_t cache_bytes, entry_function *own_before, entry_function *entry,
                  entry_function *own_after, entry_function *own_vacate);

/* Keeps the first trouble of a reply. Returns false. */
bool runner_complain(struct reply *reply, enum trouble trouble, const char *message);

/* `cache_bytes` is the size of the cache that target_prepare flushes. */
void target_open(int gpu, size_t cache_bytes, struct reply *reply);

/* NULL on a failure. */
char *target_map(int fd, size_t bytes, bool writable);
void target_unmap(char *address, size_t bytes);

/* With 0 threads, as many as at the start. */
void target_prepare(int threads, struct reply *reply);
void target_call(enum verb verb, const struct call *call, struct reply *reply);
int64_t target_kept_bytes(void);

#ifdef __cplusplus
}
#endif

#endif
