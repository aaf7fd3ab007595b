#include "rewrite/pragmas.h"

#include "base/embedded.h"
#include "rewrite/nest.h"
#include "rewrite/omp.h"

enum {
    WORTH_THREADS = 1 << 17, /* operations; waking a team takes some microseconds */
    FEWEST_LANES = 8,
    PIECES_A_THREAD = 16,
};

static void add_threads(struct program *program, const struct function *entry, struct node *node)
{
    struct nest nest;
    if (omp_has(node, OMP_THREADS))
        return;
    if (nest_read(program, entry, node, NEST_DEEPEST, &nest) &&
        nest_work(program, entry, node) >= WORTH_THREADS &&
        !omp_within(nest.levels[nest.depth - 1].counted.body, OMP_THREADS) &&
        (nest.depth > 1 || !level_is_short(nest.levels, 2LL * program->device.units))) {
        omp_add(program->arena, node, OMP_THREADS);
        return;
    }
    for (size_t i = 0; i < node->count; i++)
        add_threads(program, entry, node->kids[i]);
}

void pragmas_add_threads(struct program *program)
{
    const struct function *entry = program_function(program, program->entry);
    if (program->device.units > 1)
        add_threads(program, entry, entry->body);
}

void pragmas_add_vectors(struct program *program)
{
    const struct function *entry = program_function(program, program->entry);
    struct nodes loops = node_find(program->arena, entry->body, NODE_FOR);
    for (struct node **loop = loops.items; loop < loops.items + loops.count; loop++) {
        struct nest nest;
        if (!omp_within(*loop, OMP_VECTORS) &&
            !nest_has_long_loop(program, entry, (*loop)->kids[FOR_BODY]) &&
            nest_read(program, entry, *loop, 1, &nest) && nest_is_simple(program, *loop) &&
            !level_is_short(nest.levels, FEWEST_LANES) && !nest_is_unrolled(program, entry, *loop))
            omp_add(program->arena, *loop, OMP_VECTORS);
    }
}

void pragmas_add_vector_maths(struct program *program)
{
    if (program->arch.level && word_within(program_code(program), "exp log sin cos pow expf logf "
                                                                  "sinf cosf powf"))
        program_prelude(program, embedded_text("kforge/rewrite/glue/vector_maths.h"));
}

/* Whether some round may take longer than another. */
static bool is_uneven(const struct program *program, const struct function *function,
                      const struct node *loop)
{
    struct nodes inner = node_find(program->arena, loop->kids[FOR_BODY], NODE_FOR);
    for (size_t i = 0; i < inner.count; i++)
        if (!text_starts(inner.items[i]->kids[FOR_START]->text, "kf_") &&
            nest_trips(program, function, inner.items[i], VALUES_TYPICAL) < 0)
            return true;
    return false;
}

/* A loop of few rounds is shared together with the loops that are all of its body. */
static const char *sharing_of(struct program *program, const struct function *function,
                              struct node *loop)
{
    struct nest nest = {0};
    if (function == program_function(program, program->entry))
        nest_read(program, function, loop, NEST_DEEPEST, &nest);
    long long rounds = nest.depth ? nest.levels->trips[VALUES_TYPICAL] : -1;
    long long wanted =
        (long long)PIECES_A_THREAD * (program->device.units + !program->device.units);
    size_t depth = 1;
    for (; depth < nest.depth && rounds >= 0 && rounds < wanted &&
           nest.levels[depth - 1].counted.body->count == 1 &&
           !omp_has(nest.levels[depth].counted.loop, OMP_VECTORS);
         depth++)
        rounds *= nest.levels[depth].trips[VALUES_TYPICAL];
    for (size_t i = 1; i < depth; i++)
        omp_remove(program->arena, nest.levels[i].counted.loop, "#pragma");

    const char *collapse = depth > 1 ? arena_printf(program->arena, " collapse(%zu)", depth) : "";
    if (rounds < 0 || !is_uneven(program, function, loop))
        return arena_printf(program->arena, "%s schedule(static)", collapse);
    return arena_printf(program->arena, "%s schedule(dynamic, %lld)", collapse,
                        rounds / wanted + 1);
}

static const char *reduction_clauses(struct arena *arena, struct reductions reductions)
{
    struct buffer out = {0};
    for (size_t i = 0; i < reductions.count; i++)
        buffer_printf(&out, " reduction(%s : %s)", reductions.items[i].sign,
                      reductions.items[i].name);
    return buffer_finish(&out, arena);
}

static bool any_rounds(struct reductions reductions)
{
    for (size_t i = 0; i < reductions.count; i++)
        if (reductions.items[i].rounds)
            return true;
    return false;
}

/* Returns whether the loop runs on threads. */
static bool spell_loop(struct program *program, const struct function *function, struct node *loop,
                       bool shared)
{
    struct arena *arena = program->arena;
    struct reductions reductions;
    bool threads = omp_has(loop, OMP_THREADS) && !shared, vectors = omp_has(loop, OMP_VECTORS);
    bool known = (threads || vectors) && reductions_read(program, function, loop, &reductions);
    /* The number of threads would decide how a sum is rounded. */
    threads = threads && known && !(program->kernel->deterministic && any_rounds(reductions));
    const char *sharing = threads ? sharing_of(program, function, loop) : "";
    omp_remove(arena, loop, OMP_THREADS);
    omp_remove(arena, loop, OMP_VECTORS);
    if (!known || (!threads && !vectors))
        return false;

    /* Several vectors of partial sums hide how long an addition takes. */
    bool lanes =
        vectors && any_rounds(reductions) && !text_starts(loop->kids[FOR_START]->text, "kf_lane");
    if (lanes)
        program_knob(program, "KF_LANES", "16,32,8,64");
    omp_remove(arena, loop, "#pragma");
    omp_add(arena, loop,
            arena_printf(arena, "#pragma omp%s%s%s%s%s", threads ? " parallel for" : "",
                         vectors ? " simd" : "", lanes ? " simdlen(KF_LANES)" : "",
                         threads ? arena_printf(arena, " num_threads(kf_threads)%s", sharing) : "",
                         reduction_clauses(arena, reductions)));
    return threads;
}

/* gcc makes vectors only of a loop that has no other left in it. */
static void unroll_within(const struct program *program, const struct function *function,
                          const struct node *loop)
{
    struct nodes inner = node_find(program->arena, loop->kids[FOR_BODY], NODE_FOR);
    for (struct node **at = inner.items; at < inner.items + inner.count; at++)
        if (!(*at)->above.count && nest_is_unrolled(program, function, *at))
            omp_add(program->arena, *at,
                    arena_printf(program->arena, "#pragma GCC unroll %d", NEST_MOST_UNROLLED));
}

static void spell(struct program *program, const struct function *function, struct node *node,
                  bool shared)
{
    struct arena *arena = program->arena;
    if (omp_has(node, OMP_VECTORS))
        unroll_within(program, function, node);
    bool threads = node->kind == NODE_FOR && spell_loop(program, function, node, shared);
    for (size_t i = 0; i < node->count; i++)
        spell(program, function, node->kids[i], shared || threads);
    if (!threads)
        return;
    program_prelude(program, embedded_text("kforge/rewrite/glue/threads.h"));
    struct node *block = program_statement(
        program, "const int kf_threads = kf_claim_threads(); kf_release_threads();");
    node_insert(arena, block, 1, node_copy(arena, node));
    *node = *block;
}

void pragmas_spell(struct program *program)
{
    for (size_t i = 0; i < program->function_count; i++)
        if (program->functions[i]->body)
            spell(program, program->functions[i], program->functions[i]->body, false);
}
