/* vet CACHE ARCH NAME FILE: puts FILE, a candidate for the kernel NAME in the current folder,
 * through those of the judge's checks that need no device. It fails with the judge's evidence. */
#include "kernels.h"
#include "trial/judge.h"

enum { ARGUMENTS = 5, LONGEST_FILE = 1 << 20 };

static bool vet(struct arena *arena, char **argv, struct error *err)
{
    struct judge_options options = {
        .kernel = find_kernel(arena, argv[3], err), .cache_dir = argv[1], .jobs = 1};
    struct buffer text = {0};
    bool ok = options.kernel && arch_parse(arena, argv[2], &options.arch, err) &&
              file_read(argv[4], LONGEST_FILE, &text, err);
    struct strings sources = {0};
    strings_add(arena, &sources, buffer_finish(&text, arena));
    if (!ok)
        return false;

    struct judge *judge = judge_open(&options);
    struct verdict verdict;
    ok = judge->ops->compile(judge, arena, sources, &verdict, err);
    judge->ops->close(judge);
    if (ok && verdict.outcome != OUTCOME_PASSED)
        return error_set(err, "%s: %s", verdict.check, verdict.evidence);
    return ok;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error err;
    bool ok = argc == ARGUMENTS ? vet(arena, argv, &err)
                                : error_usage(&err, "usage: vet CACHE ARCH NAME FILE");
    if (!ok)
        error_print(&err, "error", stderr);
    arena_free(arena);
    return !ok;
}
