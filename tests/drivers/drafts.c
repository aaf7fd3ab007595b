/* drafts ARCH FOLDER [SETTING]: writes every recipe that fits a kernel of the project in the
 * current folder as FOLDER/KERNEL.RECIPE. Its knobs are at the best guess, or that many settings on
 * from it, so that -1 is the farthest. It takes the likeliest match whose text holds the kernel's
 * hint, if there is one. It prints the flags that compile the files. The device is imagined, so no
 * hardware is needed. */
#include "base/file.h"
#include "kernel/knobs.h"
#include "kernels.h"
#include "rules/draft.h"
#include "scan/scan.h"
#include "target/toolchain.h"

#include <stdlib.h>
#include <string.h>

struct order {
    const char *folder;
    long setting;
};

static struct device imagine_device(struct arch arch)
{
    if (!arch.gpu)
        return (struct device){.units = 2, .cache_bytes = 1 << 20};
    int shared_kib = arch.level == 80 ? 163 : arch.level == 90 || arch.level == 100 ? 227 : 99;
    return (struct device){.units = 132, .cache_bytes = 40 << 20, .shared_bytes = shared_kib << 10};
}

static bool write_draft(struct arena *arena, const struct history *history,
                        const struct method *method, const struct match *match, struct order order,
                        struct error *err)
{
    const char *source = draft_write(arena, history, method, match).source;
    const char *name = path_name(method->recipe->path);
    struct knobs knobs;
    struct bindings *settings;
    size_t count;
    if (!knobs_parse(arena, source, name, &knobs, err) ||
        !knobs_expand(arena, &knobs, (struct bindings){0}, &settings, &count, err))
        return false;

    long at = (order.setting % (long)count + (long)count) % (long)count;
    struct buffer text = {0};
    buffer_puts(&text, knobs_apply(arena, source, settings[at]));
    bool written =
        file_write(arena_printf(arena, "%s/%s.%s", order.folder, history->kernel->name, name),
                   text.data, text.length, err);
    buffer_free(&text);
    return written;
}

static const struct match *choose_match(struct matches matches, struct strings hints)
{
    for (size_t i = 0; i < matches.count; i++)
        if (!hints.count || strstr(matches.items[i].text, hints.items[0]))
            return &matches.items[i];
    return NULL;
}

static bool write_drafts(struct arena *arena, const struct rulebook *book,
                         const struct history *history, struct order order, struct error *err)
{
    struct matches matches =
        match_find(arena, history->kernel, history->shape, book->operations, book->operation_count);
    const struct match *match = choose_match(matches, history->kernel->hints);
    for (size_t i = 0; match && i < book->method_count; i++) {
        bool fits;
        if (!draft_fits(arena, history, &book->methods[i], match, &fits, err) ||
            (fits && !write_draft(arena, history, &book->methods[i], match, order, err)))
            return false;
    }
    return true;
}

static bool run(struct arena *arena, const char *arch, struct order order, struct error *err)
{
    struct scan_options options = {.root = path_real(arena, "."), .out = order.folder};
    struct history history = {0};
    struct rulebook book;
    struct kernel *kernels;
    size_t count;
    if (!arch_parse(arena, arch, &history.arch, err) ||
        !rulebook_read(arena, shelf_built_in(), &book, err) ||
        !scan_project(arena, &options, &kernels, &count, err) ||
        !describe_modules(arena, kernels, count, err))
        return false;

    history.baseline.device = imagine_device(history.arch);
    for (size_t i = 0; i < count; i++) {
        history.kernel = &kernels[i];
        history.shape = kernels[i].shapes;
        if (!write_drafts(arena, &book, &history, order, err))
            return false;
    }
    puts(strings_join(arena, toolchain_winner_flags(arena, history.arch), " "));
    return true;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error err;
    bool done = argc == 3 || argc == 4
                    ? run(arena, argv[1],
                          (struct order){argv[2], argc == 4 ? strtol(argv[3], NULL, 10) : 0}, &err)
                    : error_usage(&err, "usage: drafts ARCH FOLDER [SETTING]");
    if (!done)
        error_print(&err, "error", stderr);
    arena_free(arena);
    return !done;
}
