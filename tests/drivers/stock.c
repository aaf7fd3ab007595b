/* stock CACHE FIRST COUNT [together|time]: made-up entries of about 4 KiB, numbered from FIRST.
 *
 * It caches them, and prints each one's name once it is stored. With `together` it prints nothing,
 * and is quicker. With `time` it only looks them up, and prints the mean seconds of a lookup. */
#include "base/host.h"
#include "store/cache.h"

#include <stdlib.h>

enum { LOOKUPS = 5000, SCATTER = 7919 };

static const char ARCH[] = "x86-64";

static const char *name_of(struct arena *arena, long number)
{
    return arena_printf(arena, "stock_%ld", number);
}

static bool store(struct cache *cache, long number, struct error *err)
{
    struct arena *arena = arena_new();
    const char *name = name_of(arena, number);
    struct winner winner = {
        .source = arena_printf(arena, "%*s", 2000 + (int)(labs(number) * SCATTER % 3000), name),
        .verdict = verdict_new(OUTCOME_PASSED),
        .reference_seconds = 2e-3,
        .device = device_from_json(arena, NULL),
    };
    winner.verdict.seconds = 1e-3;
    struct entry entry = {hash_text(name), ARCH, name, name, "", {0}, &winner, 1};
    bool ok = cache_put(cache, &entry, err);
    arena_free(arena);
    return ok;
}

static bool store_all(struct cache *cache, long first, long count, bool together, struct error *err)
{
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
    return ok;
}

static bool look_up(struct cache *cache, long number, struct error *err)
{
    struct arena *arena = arena_new();
    const char *name = name_of(arena, number);
    struct kernel kernel = {
        .name = name, .key = hash_text(name), .material = name, .shape_count = 1};
    struct entry entry;
    bool ok = cache_get(cache, arena, &kernel, ARCH, &entry, err) == LOOKUP_HIT ||
              error_set(err, "%s is no hit", name);
    arena_free(arena);
    return ok;
}

static bool time_lookups(struct cache *cache, long first, long count, struct error *err)
{
    double start = host_now();
    for (long i = 0; i < LOOKUPS; i++)
        if (!look_up(cache, first + i * SCATTER % count, err))
            return false;
    printf("%g\n", (host_now() - start) / LOOKUPS);
    return true;
}

static bool run(char **argv, struct error *err)
{
    long first = strtol(argv[2], NULL, 10), count = strtol(argv[3], NULL, 10);
    struct cache *cache = cache_open(&(struct cache_options){.folder = argv[1]}, err);
    bool ok = cache && (argv[4] && text_equal(argv[4], "time")
                            ? time_lookups(cache, first, count, err)
                            : store_all(cache, first, count, argv[4] != NULL, err));
    cache_close(cache);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err;
    bool ok = argc < 4 ? error_usage(&err, "usage: stock CACHE FIRST COUNT [together|time]")
                       : run(argv, &err);
    if (!ok)
        error_print(&err, "error", stderr);
    return !ok;
}
