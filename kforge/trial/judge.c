/* The judge's operations: what is compiled when, who has the device, and what is remembered. */
#include "trial/judge.h"

#include "base/file.h"
#include "base/host.h"
#include "trial/certify.h"
#include "trial/check.h"
#include "trial/screen.h"

#include <unistd.h>

enum {
    LEAST_GROUP = 8, /* so that a search's finalists are always timed side by side */
    MOST_GROUP = 32,
};

static const double PROCESS_BYTES = 2.0 * (1 << 30); /* a CUDA context, and room to work */

/* A source that was compiled, and what screening made of it. */
struct record {
    struct program program;
    struct verdict screened;
    bool was_screened;
};

struct court {
    struct judge judge;
    struct judge_options options;
    struct arena *arena;

    struct workshop workshop;
    struct target target;
    struct oracle oracle;
    struct screen screen;
    struct baseline baseline;
    bool has_workshop, has_oracle, is_ready;
    double queued;

    struct record **records;
    size_t record_count;
};

/* A copy whose strings outlive the court. */
static struct verdict hand_over(struct arena *arena, struct verdict verdict)
{
    verdict.evidence = arena_strdup(arena, verdict.evidence);
    verdict.code = arena_strdup(arena, verdict.code);
    verdict.profile.instructions = arena_strdup(arena, verdict.profile.instructions);
    return verdict;
}

static bool open_workshop(struct court *court, struct error *err)
{
    court->has_workshop =
        court->has_workshop || workshop_open(court->arena, &court->options, &court->workshop, err);
    return court->has_workshop;
}

static int take_device(struct court *court)
{
    double start = host_now();
    int lock = target_lock(&court->target, court->options.notes);
    court->queued += host_now() - start;
    return lock;
}

static void leave_device(struct court *court, int lock)
{
    oracle_make_way(&court->oracle);
    if (lock >= 0)
        close(lock);
}

static void leave_target(struct court *court)
{
    if (court->has_oracle)
        oracle_close(&court->oracle);
    court->has_oracle = false;
    target_close(&court->target);
}

static bool measure_baseline(struct court *court, const char *toolkit, struct error *err)
{
    const struct machine *machine = court->target.machine;
    struct baseline *baseline = &court->baseline;
    int lock = take_device(court);
    oracle_take_room(&court->oracle);
    baseline->device = (struct device){
        .name = machine->name,
        .toolkit = toolkit,
        .confinement = jail_name(&court->workshop.jail),
        .units = machine->units,
        .cache_bytes = (long long)machine->cache_bytes,
        .shared_bytes = (long long)machine->shared_bytes,
        .copy_rate = target_measure_copy(&court->target),
    };
    bool ok = screen_open(&court->screen, court->arena, &court->oracle, &baseline->device,
                          &baseline->reference, err);
    leave_device(court, lock);
    return ok;
}

static bool get_ready(struct court *court, struct error *err)
{
    struct arch arch = court->options.arch;
    if (court->is_ready)
        return true;
    if (!arch_is_present(arch))
        return error_status(err, STATUS_WAITING, "this machine has no %s %s", arch.name,
                            arch.gpu ? "GPU" : "processor");
    const char *toolkit =
        toolchain_version(court->arena, arch.gpu ? LANGUAGE_CUDA : LANGUAGE_C, err);
    court->has_oracle = toolkit && open_workshop(court, err) &&
                        target_open(&court->workshop, court->arena, arch.gpu, &court->target, err);
    court->is_ready = court->has_oracle &&
                      oracle_open(&court->oracle, court->arena, &court->target, err) &&
                      measure_baseline(court, toolkit, err);
    if (!court->is_ready)
        leave_target(court);
    return court->is_ready;
}

static bool judge_baseline(struct judge *judge, struct arena *arena, struct baseline *baseline,
                           struct error *err)
{
    struct court *court = (struct court *)judge;
    if (!get_ready(court, err))
        return false;
    *baseline =
        (struct baseline){court->baseline.device, hand_over(arena, court->baseline.reference)};
    baseline->device.name = arena_strdup(arena, baseline->device.name);
    baseline->device.toolkit = arena_strdup(arena, baseline->device.toolkit);
    return true;
}

/* Finds each source's record, and compiles the ones that are new. NULL on an error. */
static struct record **compile_sources(struct court *court, struct strings sources,
                                       struct error *err)
{
    struct arena *arena = court->arena;
    struct record **found = arena_alloc(arena, sources.count, sizeof(struct record *));
    struct program **fresh = arena_alloc(arena, sources.count, sizeof(struct program *));
    size_t fresh_count = 0, count_before = court->record_count;
    for (size_t i = 0; i < sources.count; i++) {
        for (size_t old = 0; old < court->record_count && !found[i]; old++)
            if (text_equal(court->records[old]->program.source, sources.items[i]))
                found[i] = court->records[old];
        if (found[i])
            continue;
        found[i] = arena_alloc(arena, 1, sizeof(struct record));
        found[i]->program = (struct program){.kind = PROGRAM_CANDIDATE,
                                             .kernel = court->options.kernel,
                                             .source = arena_strdup(arena, sources.items[i])};
        fresh[fresh_count++] = &found[i]->program;
        APPEND(arena, court->records, court->record_count, found[i]);
    }
    if (open_workshop(court, err) &&
        workshop_build(&court->workshop, arena, fresh, fresh_count, err))
        return found;
    court->record_count = count_before;
    return NULL;
}

static bool judge_compile(struct judge *judge, struct arena *arena, struct strings sources,
                          struct verdict *verdicts, struct error *err)
{
    struct record **records = compile_sources((struct court *)judge, sources, err);
    for (size_t i = 0; records && i < sources.count; i++)
        verdicts[i] = hand_over(arena, records[i]->program.verdict);
    return records != NULL;
}

/* The next of `sources` from `first` on: about `wanted` of them. */
static struct strings next_group(struct strings sources, size_t first, double wanted)
{
    size_t count = (size_t)fmax(fmin(wanted, MOST_GROUP), LEAST_GROUP),
           left = sources.count - first;
    return (struct strings){sources.items + first, count < left ? count : left};
}

/* How many finalists can have a process at once. */
static double room_for_processes(const struct court *court)
{
    struct machine *machine = court->target.machine;
    return court->target.gpu < 0 ? MOST_GROUP
                                 : (double)machine->ops->free_memory(machine) / PROCESS_BYTES;
}

/* The screened record with the same compiled code, which may be the record itself, or NULL. */
static const struct record *find_screened(const struct court *court, const struct record *record)
{
    const struct verdict *built = &record->program.verdict;
    for (size_t i = 0; verdict_stands(built) && i < court->record_count; i++)
        if (court->records[i]->was_screened &&
            text_equal(court->records[i]->screened.code, built->code))
            return court->records[i];
    return NULL;
}

/* A CUDA context takes longer to make than a candidate takes to screen, so one that passes leaves
 * its process, `runner`, to the next. A crash there may be an earlier one's doing, and is tried
 * again in a new process. */
static bool screen_in(struct court *court, struct runner *runner, const struct program *program,
                      struct verdict *verdict, struct error *err)
{
    bool used = runner->child != NULL;
    struct entrant entrant;
    entrant_open(&entrant, &court->oracle, court->arena, program, court->screen.plan.largest);
    if (used) {
        entrant.runner = *runner;
        entrant.runner.program = program;
    }
    bool ok = screen_entrant(&court->screen, &entrant, err);
    *verdict = entrant.verdict;
    *runner = entrant.runner;
    if (!verdict_stands(verdict))
        runner_stop(runner);
    bool doubtful = verdict->outcome == OUTCOME_CRASHED || verdict->outcome == OUTCOME_FALSE_TIME;
    return ok && (!used || !doubtful || screen_in(court, runner, program, verdict, err));
}

static bool screen_record(struct court *court, struct runner *runner, struct record *record,
                          struct error *err)
{
    const struct record *same = find_screened(court, record);
    bool built = verdict_stands(&record->program.verdict);
    record->screened = same ? same->screened : record->program.verdict;
    if (!same && built && !screen_in(court, runner, &record->program, &record->screened, err))
        return false;
    record->was_screened = built;
    return true;
}

/* Clears `going` once the sink has had enough. */
static bool screen_group(struct court *court, struct arena *arena, struct strings group,
                         size_t first, struct verdict_sink sink, bool *going, struct error *err)
{
    struct record **records = compile_sources(court, group, err);
    if (!records)
        return false;
    struct runner runner = {0};
    int lock = take_device(court);
    bool ok = true;
    for (size_t i = 0; ok && *going && i < group.count; i++) {
        ok = screen_record(court, &runner, records[i], err);
        struct verdict verdict = hand_over(arena, records[i]->screened);
        *going = ok && sink.take(sink.context, first + i, &verdict);
    }
    runner_stop(&runner);
    leave_device(court, lock);
    return ok;
}

static bool judge_screen(struct judge *judge, struct arena *arena, struct strings sources,
                         struct verdict_sink sink, struct error *err)
{
    struct court *court = (struct court *)judge;
    bool going = get_ready(court, err), ok = going;
    for (size_t first = 0; ok && going && first < sources.count;) {
        struct strings group = next_group(sources, first, 2.0 * court->options.jobs);
        ok = screen_group(court, arena, group, first, sink, &going, err);
        first += group.count;
    }
    return ok;
}

static bool certify_group(struct court *court, struct arena *arena, struct strings group,
                          struct verdict *verdicts, struct verdict *reference, struct error *err)
{
    struct plan plan;
    struct record **records = compile_sources(court, group, err);
    if (!records || !planner_plan(&court->oracle.planner, court->arena, true, &plan, err))
        return false;
    struct entrant entrants[MOST_GROUP];
    for (size_t i = 0; i < group.count; i++)
        entrant_open(&entrants[i], &court->oracle, court->arena, &records[i]->program,
                     plan.largest);

    int lock = take_device(court);
    bool ok = entrants_start(entrants, group.count, err) &&
              certify_entrants(&court->oracle, &court->baseline.device, &plan, entrants,
                               group.count, reference, err);
    entrants_stop(entrants, group.count);
    leave_device(court, lock);
    for (size_t i = 0; i < group.count; i++)
        verdicts[i] = hand_over(arena, entrants[i].verdict);
    return ok;
}

static bool judge_certify(struct judge *judge, struct arena *arena, struct strings sources,
                          struct verdict *verdicts, struct verdict *reference, struct error *err)
{
    struct court *court = (struct court *)judge;
    if (!get_ready(court, err))
        return false;
    *reference = hand_over(arena, court->baseline.reference);
    for (size_t first = 0; first < sources.count;) {
        struct strings group = next_group(sources, first, room_for_processes(court));
        if (!certify_group(court, arena, group, verdicts + first, reference, err))
            return false;
        first += group.count;
    }
    return true;
}

static void judge_close(struct judge *judge)
{
    struct court *court = (struct court *)judge;
    leave_target(court);
    if (court->has_workshop)
        file_remove_tree(court->workshop.shelf);
    arena_free(court->arena);
}

struct judge *judge_open(const struct judge_options *options)
{
    static const struct judge_ops ops = {
        .baseline = judge_baseline,
        .screen = judge_screen,
        .certify = judge_certify,
        .compile = judge_compile,
        .close = judge_close,
    };
    struct arena *arena = arena_new();
    struct court *court = arena_alloc(arena, 1, sizeof *court);
    court->judge = (struct judge){&ops, &court->queued};
    court->options = *options;
    court->arena = arena;
    return &court->judge;
}
