/* candidate ARCH NAME PLAN [KNOB=VALUE...]: prints what the kernel NAME in the current folder
 * becomes under those rewrites and what they bring along or, if PLAN is "knobs", with its own knobs
 * open. Knobs that are not given have their best guess. It prints nothing if there is no such
 * candidate. */
#include "kernel/knobs.h"
#include "kernels.h"
#include "rewrite/rewrite.h"
#include "rules/own_knobs.h"
#include "search/sweep.h"

#include <string.h>

enum { ARGUMENTS = 4 };

static bool write_draft(struct arena *arena, const struct history *history, const char *plan,
                        const char **source, struct error *err)
{
    if (!text_equal(plan, REASONER_OF_KNOBS)) {
        struct strings wanted = text_split(arena, plan, " "), whole = {0};
        struct rewrites all = rewrites_for(history->arch);
        for (size_t i = 0; i < all.count; i++)
            if (strings_has(wanted, all.items[i].name))
                whole = rewrite_extend(arena, history->arch, whole, &all.items[i]);
        *source = rewrite_source(arena, history, whole);
        return true;
    }
    struct reasoner *reasoner = own_knobs_open(arena);
    struct draft_request request = {0};
    if (!reasoner->ops->implement(reasoner, arena, history, &request, 1, err))
        return false;
    *source = request.count ? request.drafts->source : NULL;
    return !request.count || !request.drafts->fault || error_set(err, "%s", request.drafts->fault);
}

static bool print_candidate(struct arena *arena, char **argv, struct error *err)
{
    struct history history = {.kernel = find_kernel(arena, argv[2], err)};
    const char *source;
    if (!history.kernel || !arch_parse(arena, argv[1], &history.arch, err))
        return false;
    history.shape = history.kernel->shapes;
    history.baseline.device.units = history.arch.gpu ? 132 : 2;
    if (!write_draft(arena, &history, argv[3], &source, err))
        return false;
    if (!source)
        return true;

    struct bindings given = {0}, *settings;
    size_t count;
    for (char **knob = argv + ARGUMENTS; *knob; knob++) {
        size_t length = strcspn(*knob, "=");
        bindings_add(arena, &given, arena_strndup(arena, *knob, length),
                     strtoll(*knob + length + ((*knob)[length] == '='), NULL, 10));
    }
    source = knobs_prefer(arena, source, given);
    if (!sweep_settings(arena, source, shape_bindings(arena, history.kernel, history.shape),
                        &settings, &count, err))
        return false;
    fputs(knobs_apply(arena, source, *settings), stdout);
    return true;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error err;
    bool ok = argc >= ARGUMENTS
                  ? print_candidate(arena, argv, &err)
                  : error_usage(&err, "usage: candidate ARCH NAME PLAN [KNOB=VALUE...]");
    if (!ok)
        error_print(&err, "error", stderr);
    arena_free(arena);
    return !ok;
}
