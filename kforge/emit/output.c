#include "emit/output.h"

#include "base/embedded.h"
#include "emit/buildfile.h"
#include "emit/copy.h"
#include "emit/dispatcher.h"
#include "emit/dropin.h"
#include "emit/fence.h"
#include "emit/header.h"
#include "target/toolchain.h"

#include <stdlib.h>

struct lister {
    struct arena *arena; /* lasts for one kernel */
    struct arena *kept;  /* holds the outputs */
    const struct emit_options *options;
    struct outputs outputs;
};

static void add(struct lister *lister, struct output output)
{
    struct arena *kept = lister->kept;
    struct strings flags = {0};
    for (size_t i = 0; i < output.flags.count; i++)
        strings_add(kept, &flags, arena_strdup(kept, output.flags.items[i]));
    output.flags = flags;
    output.name = arena_strdup(kept, output.name);
    output.text = arena_strdup(kept, output.text);
    APPEND(kept, lister->outputs.items, lister->outputs.count, output);
}

static void add_text(struct lister *lister, const char *name, const char *text)
{
    add(lister, (struct output){.name = name, .text = text});
}

/* A source that is compiled like a reference, for every architecture at once. */
static struct output portable_source(const struct lister *lister, const char *stem,
                                     enum language language, struct strings flags)
{
    const struct emit_options *options = lister->options;
    bool optional = language == LANGUAGE_CUDA && !header_lists_gpu(options);
    return (struct output){
        .name = arena_printf(lister->arena, "%s%s", stem, toolchain_extension(language)),
        .need = optional ? NEED_WITH_NVCC : NEED_ALWAYS,
        .language = language,
        .flags = toolchain_reference_flags(lister->arena, language, flags, options->archs,
                                           options->arch_count),
    };
}

/* Returns its entry function. A module has no copy, and gives NULL. */
static const char *add_reference(struct lister *lister, const struct kernel *kernel)
{
    if (kernel->module)
        return NULL;
    struct unit unit = unit_reference(lister->arena, kernel);
    struct output output = portable_source(
        lister, arena_printf(lister->arena, "%s.ref", kernel->name), unit.language, kernel->flags);
    output.text = copy_reference(lister->arena, kernel, unit);
    add(lister, output);
    return unit.entry;
}

/* Returns its entry function, or NULL if the shape has no winner. */
static const char *add_winner(struct lister *lister, const struct kernel *kernel, struct arch arch,
                              size_t shape, const struct winner *winner)
{
    struct arena *arena = lister->arena;
    struct unit unit = {.language = arch.gpu ? LANGUAGE_CUDA : LANGUAGE_C};
    if (winner && winner->source) {
        unit = unit_winner(arena, kernel, arch.name, shape, winner->source);
        unit.text = fence_winner(arena, kernel, arch, unit);
    }
    const char *number = shape ? arena_printf(arena, ".%zu", shape + 1) : "";
    add(lister, (struct output){
                    .name = arena_printf(arena, "%s.%s%s%s", kernel->name, arch.name, number,
                                         toolchain_extension(unit.language)),
                    .text = copy_winner(arena, kernel, arch.name, shape, winner, unit),
                    .need = arch.gpu     ? NEED_ALWAYS
                            : arch.level ? NEED_ON_X86
                                         : NEED_ON_ARM,
                    .language = unit.language,
                    .flags = toolchain_winner_flags(arena, arch),
                    .vacant = !unit.entry,
                });
    return unit.entry;
}

/* The run that found a winner must emit the very digits that later runs read from the cache. */
static bool as_stored(struct arena *arena, const struct entry *entry, struct entry *stored,
                      struct error *err)
{
    struct buffer bytes = {0};
    entry_encode(entry, &bytes);
    bool ok = entry_decode(arena, bytes.data, bytes.length, stored, err);
    buffer_free(&bytes);
    return ok || error_set(err, "cannot emit the entry of %s for %s: %s", entry->name, entry->arch,
                           err->message);
}

static bool add_route(struct lister *lister, struct dispatcher *dispatcher, struct arch arch,
                      const struct entry *entry, struct error *err)
{
    const struct kernel *kernel = dispatcher->kernel;
    struct entry stored = {0};
    if (entry && !as_stored(lister->arena, entry, &stored, err))
        return false;
    struct route route = {
        .arch = arch,
        .searched = entry != NULL,
        .winners = arena_alloc(lister->arena, kernel->shape_count, sizeof(const char *)),
    };
    for (size_t i = 0; i < kernel->shape_count; i++)
        route.winners[i] = add_winner(lister, kernel, arch, i,
                                      i < stored.winner_count ? &stored.winners[i] : NULL);
    APPEND(lister->arena, dispatcher->routes, dispatcher->route_count, route);
    return true;
}

static int newest_first(const void *a, const void *b)
{
    return ((const struct route *)b)->arch.level - ((const struct route *)a)->arch.level;
}

/* One dispatcher, and the winners that it chooses from. */
static bool add_function(struct lister *lister, struct dispatcher dispatcher,
                         const struct entry *const *entries, struct error *err)
{
    const struct emit_options *options = lister->options;
    if (!header_offers(options, dispatcher.kernel, dispatcher.gpu))
        return true;
    for (size_t i = 0; i < options->arch_count; i++)
        if (options->archs[i].gpu == dispatcher.gpu &&
            !add_route(lister, &dispatcher, options->archs[i], entries ? entries[i] : NULL, err))
            return false;
    if (dispatcher.route_count)
        qsort(dispatcher.routes, dispatcher.route_count, sizeof *dispatcher.routes, newest_first);

    const char *stem =
        arena_printf(lister->arena, "%s%s", dispatcher.kernel->name, dispatcher.gpu ? "" : ".cpu");
    struct output output = portable_source(
        lister, stem, dispatcher.gpu ? LANGUAGE_CUDA : LANGUAGE_C, (struct strings){0});
    dispatcher.name = header_name(lister->arena, options, dispatcher.kernel, dispatcher.gpu);
    output.text = dispatcher_text(lister->arena, &dispatcher);
    output.uses_headers = true;
    add(lister, output);
    return true;
}

static bool add_kernel(struct lister *lister, const struct emit_kernel *item, struct error *err)
{
    struct dispatcher on_host = {.kernel = item->kernel,
                                 .reference = add_reference(lister, item->kernel)};
    struct dispatcher on_device = on_host;
    on_device.gpu = true;
    return add_function(lister, on_device, item->entries, err) &&
           add_function(lister, on_host, item->entries, err);
}

/* The host function of a kernel "sum" would be the device function of a kernel "sum_cpu". */
static bool check_name(struct arena *arena, const struct emit_options *options,
                       const struct kernel *kernel, struct error *err)
{
    if (!text_ends(kernel->name, "_cpu") || !header_offers(options, kernel, true))
        return true;
    const char *name = unit_public_name(arena, kernel, true);
    for (size_t i = 0; i < options->kernel_count; i++) {
        const struct kernel *other = options->kernels[i].kernel;
        if (header_offers(options, other, false) &&
            text_equal(name, unit_public_name(arena, other, false)))
            return error_at(err, kernel->where,
                            "%s is already the host function of %s; give this kernel another name "
                            "after @kforge",
                            name, other->name);
    }
    return true;
}

void output_add_runtimes(const struct output *source, struct runtimes *runtimes)
{
    runtimes->cuda |= source->language == LANGUAGE_CUDA;
    runtimes->cxx |= source->language == LANGUAGE_CXX;
    runtimes->openmp |=
        strings_has(source->flags, "-fopenmp") || strings_has(source->flags, "-Xcompiler=-fopenmp");
}

bool output_list(struct arena *arena, const struct emit_options *options, struct outputs *outputs,
                 struct error *err)
{
    struct lister lister = {.kept = arena, .options = options};
    add_text(&lister, OUTPUT_HEADER, header_text(arena, options));
    add_text(&lister, OUTPUT_HELPERS,
             arena_printf(arena, "/* " OUTPUT_MARK " */\n\n%s",
                          embedded_text("kforge/emit/parts/dispatch.h")));
    for (size_t i = 0; i < options->kernel_count; i++) {
        lister.arena = arena_new();
        bool ok = check_name(lister.arena, options, options->kernels[i].kernel, err) &&
                  add_kernel(&lister, &options->kernels[i], err);
        arena_free(lister.arena);
        if (!ok)
            return false;
    }
    dropin_list(arena, options, &lister.outputs);
    /* Last, so that a build which sees a new list finds the sources too. */
    add_text(&lister, "kforge.cmake", buildfile_cmake(arena, options, lister.outputs));
    add_text(&lister, "kforge.mk", buildfile_make(arena, options, lister.outputs));
    *outputs = lister.outputs;
    return true;
}
