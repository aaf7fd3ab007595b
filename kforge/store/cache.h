/* cache.h: the policy above the stores: look locally, then in each remote, and copy hits inward.
 *
 * A remote that fails costs a warning and is skipped for the rest of the run. A folder that cannot
 * be written is still read, and what would be kept in it lasts for this run at most. A cache is for
 * one thread; any number of processes may share its folder. */
#ifndef KFORGE_CACHE_H
#define KFORGE_CACHE_H

#include "base/note.h"
#include "kernel/kernel.h"
#include "store/counters.h"
#include "store/entry.h"

struct cache_options {
    const char *folder;      /* absolute */
    struct strings remotes;  /* absolute folders, or URLs */
    struct strings credited; /* those of them that may be sent the user's token or login */
    double timeout;          /* the seconds that a slow remote may cost; see store_open_web */
    bool patient;
    bool push;
    struct strings trusted_keys;
    const char *signing_key; /* a file; NULL: none */
    bool read_only;          /* change nothing, and create nothing */
    struct notes notes;
};

enum lookup { LOOKUP_HIT, LOOKUP_MISS, LOOKUP_FAILED };

struct cache *cache_open(const struct cache_options *options, struct error *err);
void cache_close(struct cache *cache);

struct remote_probe {
    enum { REACH_ANSWERS, REACH_DENIES, REACH_FAILS } reach;
    const char *label, *why; /* either may be empty; they hold no secret */
};

/* Asks one of the options' remotes for an entry that cannot exist. */
struct remote_probe cache_probe_remote(struct arena *arena, const struct cache_options *options,
                                       const char *place);

struct cache_query {
    const struct kernel *kernel;
    const char *arch;
    const struct entry *entry; /* the answer; NULL: a miss */
};

/* An entry that is damaged, is another kernel's, holds a revoked winner, or came from elsewhere and
 * lacks a trusted signature is a miss. Each remote is asked for all that is still missing at once.
 */
bool cache_get_all(struct cache *cache, struct arena *arena, struct cache_query *queries,
                   size_t count, struct error *err);
enum lookup cache_get(struct cache *cache, struct arena *arena, const struct kernel *kernel,
                      const char *arch, struct entry *entry, struct error *err);

/* Signs the entry if there is a key, and stores it locally and, with `push`, in each remote that
 * has no better entry, unless this one is unbeaten. Refuses an entry that holds a revoked winner.
 */
bool cache_put(struct cache *cache, const struct entry *entry, struct error *err);

/* Remembers that this winner is wrong. No entry that holds it is a hit again, from any store. */
bool cache_revoke(struct cache *cache, const struct entry *entry, size_t shape, const char *reason,
                  struct error *err);

/* Why this source was revoked as a winner for the key, or NULL if it was not. */
const char *cache_revocation(const struct cache *cache, struct arena *arena, struct hash key,
                             const char *arch, const char *source);

/* Fails, with the reason, if any of the entry's winners was revoked. */
bool cache_check_not_revoked(const struct cache *cache, struct arena *arena,
                             const struct entry *entry, struct error *err);

/* Small local records, by topic and name. cache_recall gives NULL if there is none. */
bool cache_remember(struct cache *cache, const char *topic, const char *name, const char *text,
                    struct error *err);
const char *cache_recall(struct cache *cache, struct arena *arena, const char *topic,
                         const char *name);

/* The records that are written between these two calls reach the disk together. */
void cache_gather(struct cache *cache);
void cache_commit(struct cache *cache);

/* Of this run alone. */
struct counters cache_counters(const struct cache *cache);

/* Keeps other processes from searching this key; as file_lock. */
int cache_lock_key(struct cache *cache, struct hash key, const char *arch, bool wait,
                   struct error *err);

/* The folder for one search's journal. It may not exist yet. */
char *cache_journal(const struct cache *cache, struct arena *arena, struct hash key,
                    const char *arch, size_t shape);

#endif
