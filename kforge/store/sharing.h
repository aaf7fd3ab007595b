/* sharing.h: moving entries in bulk, between the local cache and remotes or bundles.
 *
 * What comes in meets the checks of a lookup, and replaces only a worse entry. What goes out is
 * signed if it was made here; a foreign entry keeps its own signatures and never gets ours. A cache
 * that is open for reading only counts what would move. */
#ifndef KFORGE_SHARING_H
#define KFORGE_SHARING_H

#include "store/bundle.h"
#include "store/cache.h"

struct movement {
    size_t considered, moved, refused;
};

/* Entries in the local cache, of any architecture. */
struct selection {
    bool all; /* rather than those of `kernels` */
    const struct kernel *const *kernels;
    size_t kernel_count;
    bool unbeaten; /* also those without a winner */
};

/* Both fail if a remote did, once the others have had their turn. `moved` counts an entry once for
 * each remote that it is pushed to. */
bool sharing_push(struct cache *cache, struct selection selection, struct movement *movement,
                  struct error *err);
bool sharing_pull(struct cache *cache, const struct cache_query *queries, size_t count,
                  struct movement *movement, struct error *err);

bool sharing_export(struct cache *cache, struct selection selection, const char *path,
                    struct movement *movement, struct error *err);
bool sharing_import(struct cache *cache, const char *path, struct movement *movement,
                    struct error *err);

#endif
