/* counters.h: how lookups and pushes have gone, over all runs.
 *
 * The file counters-1 has a line "NAME NUMBER" for each. It is changed in place under a lock and
 * never synced, since every idle run adds to it. A line that cannot be read counts as 0. */
#ifndef KFORGE_COUNTERS_H
#define KFORGE_COUNTERS_H

enum counter {
    COUNTER_LOCAL_HITS,
    COUNTER_REMOTE_HITS,
    COUNTER_MISSES,
    COUNTER_REFUSALS, /* entries that were found, and were unsound or untrusted */
    COUNTER_DENIALS,
    COUNTER_ERRORS,
    COUNTER_PUSHES,
    COUNTER_COUNT,
};

struct counters {
    long long of[COUNTER_COUNT];
};

extern const char *const counter_names[COUNTER_COUNT];

/* Neither can fail: counting is never worth a message. */
struct counters counters_read(const char *folder);
void counters_add(const char *folder, struct counters more);

#endif
