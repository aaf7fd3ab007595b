/* plant CACHE ARCH NAME FILE...: caches each FILE, unjudged, as the winner for one shape of the
 * kernel NAME in the current folder. An empty FILE leaves that shape unbeaten. The variable
 * SECONDS_TAKEN may give the time to record.
 * The NAME "*" gives every kernel the same files.
 *
 * So a test can tell by its results which code ran, and can emit for hardware that is absent. */
#include "base/file.h"
#include "kernels.h"
#include "store/cache.h"
#include "target/toolchain.h"

#include <stdlib.h>

enum { FIRST_FILE = 4 };

static bool add_winner(struct arena *arena, const char *path, struct entry *entry,
                       struct error *err)
{
    struct buffer contents = {0};
    bool ok = file_read(path, ENTRY_LIMIT, &contents, err);
    const char *source = buffer_finish(&contents, arena);
    enum language language = text_starts(entry->arch, "sm_") ? LANGUAGE_CUDA : LANGUAGE_C;
    struct winner winner = {
        .source = *source ? source : NULL,
        .verdict = verdict_new(OUTCOME_PASSED),
        .reference_seconds = 2e-3,
        .device = {"planted", toolchain_version(arena, language, err), "none", 1, 0, 0, 0},
        .judge_version = JUDGE_VERSION,
    };
    const char *seconds = getenv("SECONDS_TAKEN");
    winner.verdict.seconds = seconds ? strtod(seconds, NULL) : 1e-3;
    APPEND(arena, entry->winners, entry->winner_count, winner);
    return ok && winner.device.toolkit;
}

static bool put_all(struct cache *cache, const struct kernel *kernels, size_t count,
                    struct entry entry, struct error *err)
{
    bool ok = true;
    cache_gather(cache);
    for (const struct kernel *kernel = kernels; ok && kernel < kernels + count; kernel++) {
        entry.key = kernel->key;
        entry.name = kernel->name;
        entry.material = kernel->material;
        ok = cache_put(cache, &entry, err);
    }
    cache_commit(cache);
    return ok;
}

static bool plant(struct arena *arena, char **argv, struct error *err)
{
    size_t count = 1;
    const struct kernel *kernels = text_equal(argv[3], "*") ? find_kernels(arena, &count, err)
                                                            : find_kernel(arena, argv[3], err);
    struct arch arch = arch_of_this_cpu();
    if (!kernels || (!text_equal(argv[2], "cpu") && !arch_parse(arena, argv[2], &arch, err)))
        return false;
    struct entry entry = {.arch = arch.name, .reasoners = ""};
    for (char **path = argv + FIRST_FILE; *path; path++)
        if (!add_winner(arena, *path, &entry, err))
            return false;

    struct cache *cache = cache_open(&(struct cache_options){.folder = argv[1]}, err);
    bool ok = cache && put_all(cache, kernels, count, entry, err);
    cache_close(cache);
    return ok;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error err;
    bool ok = argc > FIRST_FILE ? plant(arena, argv, &err)
                                : error_usage(&err, "usage: plant CACHE ARCH NAME FILE...");
    if (!ok)
        error_print(&err, "error", stderr);
    arena_free(arena);
    return !ok;
}
