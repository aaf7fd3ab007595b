/* upkeep.h: looking into the local cache, mending it and trimming it. All of this is safe while
 * builds use the cache. One that is open for reading only reports what would be done. */
#ifndef KFORGE_UPKEEP_H
#define KFORGE_UPKEEP_H

#include "store/cache.h"
#include "store/counters.h"

struct upkeep_stats {
    size_t entries;
    double database_bytes, journal_bytes, all_bytes;
    struct counters counters;
};

bool upkeep_stats(struct cache *cache, struct upkeep_stats *stats, struct error *err);

/* Borrowed for the call of the visitor. */
struct holding {
    const struct entry *entry;
    size_t bytes;
    long long used; /* seconds since 1970, to a day */
    bool foreign, revoked;
    struct strings signers; /* as the entry claims */
};

typedef void holding_visitor(void *context, const struct holding *holding);

/* Visits the sound entries, in the order of their keys. */
bool upkeep_list(struct cache *cache, holding_visitor *visit, void *context, struct error *err);

struct upkeep_findings {
    size_t entries; /* that are sound */
    size_t damaged; /* records */
    bool file_was_damaged;
    bool mended; /* whatever was damaged has been removed or set aside */
};

bool upkeep_check(struct cache *cache, struct upkeep_findings *findings, struct error *err);

/* 0: no limit. */
struct upkeep_limits {
    double bytes, seconds;
};

struct upkeep_trimming {
    size_t entries, others; /* that were removed */
    double freed_bytes, kept_bytes;
};

/* Removes what was not used for too long, and then the least recently used until the rest fits.
 * Revocations, files that were set aside and the journals of running searches stay. */
bool upkeep_trim(struct cache *cache, struct upkeep_limits limits, struct upkeep_trimming *trimming,
                 struct error *err);

#endif
