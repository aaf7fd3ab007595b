/* veto.h: a judge that also fails the sources that `verify` revoked.
 *
 * A flaw that shows only now and then could otherwise pass again, by luck, and win the next search.
 */
#ifndef KFORGE_VETO_H
#define KFORGE_VETO_H

#include "store/cache.h"
#include "trial/judge.h"

/* Closing the result closes `inner`. */
struct judge *veto_wrap(struct arena *arena, struct judge *inner, const struct cache *cache,
                        struct hash key, const char *arch);

#endif
