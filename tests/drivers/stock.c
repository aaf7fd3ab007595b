/* stock CACHE FIRST COUNT [together]: caches made-up entries of about 4 KiB, numbered from FIRST,
 * and prints each one's name once it is stored. With `together` it prints nothing, and is quicker.
 */
#include "store/cache.h"

#include <stdlib.h>

static bool store(struct cache *cache, long number, struct error *err)
{
    struct arena *arena = arena_new();
    const char *name = arena_printf(arena, "stock_%ld", number);
    struct winner winner = {
        .source = arena_printf(arena, "%*s", 2000 + (int)(number % 3000), name),
        .verdict = verdict_new(OUTCOME_PASSED),
        .reference_seconds = 2e-3,
        .device = device_from_json(arena, NULL),
    };
    winner.verdict.seconds = 1e-3;
    struct entry entry = {hash_text(name), "x86-64", name, name, "", {0}, &winner, 1};
    bool ok = cache_put(cache, &entry, err);
    arena_free(arena);
    return ok;
}

static bool stock(const char *folder, long first, long count, bool together, struct error *err)
{
    struct cache *cache = cache_open(&(struct cache_options){.folder = folder}, err);
    if (!cache)
        return false;
    if (together)
        cache_gather(cache);
    bool ok = true;
    for (long number = first; ok && number < first + count; number++) {
        ok = store(cache, number, err);
        if (ok && !together)
            printf("stock_%ld\n", number);
        fflush(stdout);
    }
    if (together)
        cache_commit(cache);
    cache_close(cache);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err;
    bool ok = argc < 4 ? error_usage(&err, "usage: stock CACHE FIRST COUNT [together]")
                       : stock(argv[1], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10),
                               argc > 4, &err);
    if (!ok)
        error_print(&err, "error", stderr);
    return !ok;
}
