#include "rewrite/rewrite.h"

#include "rewrite/lowered.h"

#include <limits.h>
#include <string.h>

struct rewrites rewrites_for(struct arch arch)
{
    return arch.gpu ? rewrites_of_cuda : rewrites_of_c;
}

struct strings rewrite_extend(struct arena *arena, struct arch arch, struct strings plan,
                              const struct rewrite *rewrite)
{
    struct rewrites all = rewrites_for(arch);
    struct strings extended = {0};
    for (const struct rewrite *other = all.items; other < all.items + all.count; other++) {
        bool stays = strings_has(plan, other->name) &&
                     !(rewrite->without && word_among(other->name, rewrite->without));
        if (other == rewrite || stays || (rewrite->with && word_among(other->name, rewrite->with)))
            strings_add(arena, &extended, other->name);
    }
    return extended;
}

bool rewrite_changes(struct arena *arena, const struct history *history, struct strings plan,
                     const struct rewrite *rewrite)
{
    if (rewrite->always && history->kernel->language == LANGUAGE_CUDA)
        return false;
    struct strings others = {0};
    for (size_t i = 0; i < plan.count; i++)
        if (!text_equal(plan.items[i], rewrite->name))
            strings_add(arena, &others, plan.items[i]);
    const char *source = rewrite_source(arena, history, plan);
    const char *plainer =
        source && !rewrite->always ? rewrite_source(arena, history, others) : NULL;
    return source && !(plainer && text_equal(source, plainer));
}

/* A candidate is compiled without the project's flags. */
static const char *with_definitions(struct arena *arena, const struct kernel *kernel)
{
    struct buffer out = {0};
    for (size_t i = 0; i < kernel->flags.count; i++) {
        const char *flag = kernel->flags.items[i];
        if (!text_starts(flag, "-D") && !text_starts(flag, "-U"))
            continue;
        size_t end = strcspn(flag, "=");
        const char *name = arena_strndup(arena, flag + 2, strcspn(flag + 2, "=("));
        buffer_printf(&out, "#undef %s\n", name);
        if (flag[1] == 'D')
            buffer_printf(&out, "#define %.*s %s\n", (int)end - 2, flag + 2,
                          flag[end] ? flag + end + 1 : "1");
    }
    buffer_puts(&out, kernel->slice);
    return buffer_finish(&out, arena);
}

static void apply_plan(struct program *program)
{
    struct rewrites all = rewrites_for(program->arch);
    for (int stage = INT_MIN, next; stage < INT_MAX; stage = next) {
        next = INT_MAX;
        for (const struct rewrite *rewrite = all.items; rewrite < all.items + all.count;
             rewrite++) {
            if (rewrite->stage > stage && rewrite->stage < next)
                next = rewrite->stage;
            if (rewrite->stage == stage && rewrite->apply && program->entry &&
                (rewrite->always || program_wants(program, rewrite->name)))
                rewrite->apply(program);
        }
    }
}

const char *rewrite_source(struct arena *arena, const struct history *history, struct strings plan)
{
    const struct kernel *kernel = lowered_kernel(arena, history->kernel);
    if (!kernel)
        return NULL;
    struct program program = {.arena = arena_new(),
                              .kernel = kernel,
                              .shape = history->shape,
                              .arch = history->arch,
                              .device = history->baseline.device,
                              .plan = plan};
    program_load(&program, with_definitions(program.arena, kernel), kernel->language,
                 kernel->function, kernel->stream_position);
    apply_plan(&program);
    bool usable = program.entry && (program.language == LANGUAGE_CUDA) == program.arch.gpu;
    const char *source = usable ? arena_strdup(arena, program_write(&program)) : NULL;
    arena_free(program.arena);
    return source;
}

const char *rewrite_verbatim(struct arena *arena, const struct history *history)
{
    const struct kernel *kernel = history->kernel;
    struct program program = {.arena = arena, .kernel = kernel, .arch = history->arch};
    program_load(&program, with_definitions(arena, kernel), kernel->language, kernel->function,
                 kernel->stream_position);
    return program_write(&program);
}
