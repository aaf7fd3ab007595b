/* interior.h: what the files behind cache.h, sharing.h and upkeep.h have in common. */
#ifndef KFORGE_INTERIOR_H
#define KFORGE_INTERIOR_H

#include "store/cache.h"
#include "store/counters.h"
#include "store/database.h"
#include "store/keyring.h"

struct cache {
    struct arena *arena;
    const char *folder;
    const char *workplace; /* for locks and journals: `folder`, unless that cannot be written */
    bool read_only;        /* by the caller's wish */
    bool writable;         /* neither that, nor refused by the system */
    bool has_warned;       /* that a write failed */
    struct database *database;
    struct remote *remotes;
    size_t remote_count;
    const struct keyring *keyring;
    struct counters counters; /* of this run */
    struct strings missed;
    struct notes notes;
};

/* An entry as some store holds it. */
struct copy {
    struct entry entry;
    const char *text; /* with whatever a later kforge has put into its head */
    bool foreign;
};

/* What makes an entry the one that was asked for, and the copies of it that can be used. */
struct want {
    struct hash key;
    const char *arch, *name, *material;
    size_t shape_count;
    const char *object; /* its name in the stores */

    const char *stored;       /* what the database holds under that name, usable or not */
    const struct copy *local; /* the same, if it is usable */
    const struct copy *offer; /* from elsewhere */
};

struct wants {
    struct want *items;
    size_t count;
};

/* want.c: which entries may be used. */

enum admission { ADMITTED, REVOKED, REFUSED };

struct want want_of_entry(struct arena *arena, const struct entry *entry);
struct wants wants_of_queries(struct arena *arena, const struct cache_query *queries, size_t count);

/* NULL if the bytes are no sound entry. */
const struct copy *copy_decode(struct arena *arena, const char *bytes, size_t length, bool foreign,
                               struct error *err);

/* Every check that stands between an entry and a program. `copy` may be NULL. */
enum admission want_admit(const struct cache *cache, struct arena *arena, const struct want *want,
                          const struct copy *copy, struct error *err);

/* Says that the entry in `place` is not used, and why. */
void want_pass_over(const struct cache *cache, const struct want *want, enum note_level level,
                    const char *place, const char *why);

/* local.c: entries in the database. */

/* Sets `stored` and `local`. False only if the database fails. */
bool local_find_all(struct cache *cache, struct arena *arena, struct wants wants,
                    struct error *err);

/* Stores the offer, unless another run has stored something since it was looked for. */
bool local_adopt(struct cache *cache, const struct want *want, struct error *err);

/* The entry in a row, whoever's it is; NULL, with the reason, if the row is unsound. */
const struct copy *local_read(struct cache *cache, struct arena *arena, const char *name,
                              struct row *row, struct error *err);

/* Notes that the row is still needed, with one write a day at most. */
void local_touch(struct cache *cache, const struct row *row);

/* For a write that the run can do without. */
void local_warn(struct cache *cache, const struct error *err);

/* remotes.c: each kind of trouble with a remote is counted, and told once. */

bool remotes_open(struct cache *cache, const struct cache_options *options, struct error *err);
void remotes_close(struct cache *cache);

/* Asks each remote in turn for the wants that `is_open` still accepts, or for all if it is NULL.
 * The best entry becomes the offer. */
void remotes_ask(struct cache *cache, struct arena *arena, struct wants wants,
                 bool (*is_open)(const struct want *want));

/* Puts each `local` into the remotes that take pushes and hold nothing better. */
void remotes_push(struct cache *cache, struct arena *arena, struct wants wants);

/* Whether any remote was given up on, for lookups or for pushes that it was to take. */
bool remotes_have_failed(const struct cache *cache);

#endif
