#include "trial/sanitizer.h"

#include "trial/check.h"
#include "trial/patterns.h"

enum { CALL_SECONDS = 10, REPORT_SECONDS = 5, SHOWN_REPORT = 1500 };

static const struct tool {
    const char *name;
    enum check check;
    const char *finding; /* how a line of its report starts when it has found something */
} tools[] = {
    {"memcheck", CHECK_MEMCHECK,
     "^=+ (Invalid|Out of range|Misaligned|Illegal|Warp|Stack over|Use)"},
    {"racecheck", CHECK_RACECHECK, "^=+ (Error|Warning): .*(Race reported|hazard detected)"},
};

static struct strings command_for(struct arena *arena, const char *program, const struct tool *tool)
{
    struct strings argv = {0};
    strings_add(arena, &argv, program);
    const char *options = arena_printf(
        arena, "--tool %s --print-limit 2 --show-backtrace no --report-api-errors no", tool->name);
    strings_add_all(arena, &argv, text_split(arena, options, " "));
    return argv;
}

static void leave_unchecked(struct entrant *entrant, const char *name, const char *reason)
{
    const char *so_far = entrant->verdict.evidence;
    entrant->verdict.evidence =
        arena_printf(entrant->arena, "%s%s%s %s", so_far, *so_far ? "; " : "", name, reason);
}

/* What a tool made of one call. */
struct watched {
    const char *report;
    const char *trouble; /* why the report settles nothing; NULL if it does */
};

static bool watch_call(struct entrant *entrant, struct runner *runner, const struct answer *answer,
                       struct watched *watched, struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    struct call call = {.verb = VERB_CALL, .benches = {&oracle->bench}, .timeout = CALL_SECONDS};
    struct error trouble;
    if (!runner_await(runner, &trouble)) {
        *watched =
            (struct watched){arena_strdup(entrant->arena, trouble.message), "could not start"};
        return true;
    }
    struct run run;
    if (!oracle_set_up(oracle, answer, &oracle->bench, PLACE_START, err) ||
        !runner_call(runner, entrant->arena, &call, &run, err))
        return false;

    bool late = check_failed(&run.verdict, CHECK_DEADLINE);
    const char *report = runner_retire(runner, entrant->arena, late ? 0 : REPORT_SECONDS);
    bool clean = verdict_stands(&run.verdict) && pattern_finds("SUMMARY: 0 ", report);
    *watched = (struct watched){text_printable(entrant->arena, text_trim(entrant->arena, report)),
                                clean  ? NULL
                                : late ? "ran out of time"
                                       : "could not finish"};
    return true;
}

/* Line numbers would give equal code unequal hashes, so they are compiled in only once there is
 * something to point at. */
static bool locate(struct entrant *entrant, const struct tool *tool, struct strings command,
                   const struct answer *answer, struct watched *watched, struct error *err)
{
    const struct target *target = entrant->oracle->target;
    struct program program = *entrant->runner.program, *programs[] = {&program};
    program.with_lines = true;
    if (!workshop_build(target->workshop, entrant->arena, programs, 1, err))
        return false;
    struct runner runner = {
        .target = target, .program = &program, .memory = entrant->runner.memory, .tool = command};
    struct watched again = {.report = ""};
    bool ok =
        !verdict_stands(&program.verdict) || watch_call(entrant, &runner, answer, &again, err);
    runner_stop(&runner);
    if (pattern_finds(tool->finding, again.report))
        *watched = again;
    return ok;
}

static bool use_tool_on(struct entrant *entrant, const struct tool *tool, struct runner *runner,
                        const struct answer *answer, struct error *err)
{
    struct watched watched;
    if (!watch_call(entrant, runner, answer, &watched, err))
        return false;
    if (pattern_finds(tool->finding, watched.report)) {
        if (!locate(entrant, tool, runner->tool, answer, &watched, err))
            return false;
        check_fail(entrant->arena, &entrant->verdict, tool->check, "compute-sanitizer reports:\n%s",
                   text_shorten(entrant->arena, watched.report, SHOWN_REPORT));
    } else if (watched.trouble) {
        leave_unchecked(entrant, tool->name, watched.trouble);
        note(entrant->oracle->target->workshop->options->notes, NOTE_DETAIL, "%s %s:\n%s",
             tool->name, watched.trouble, watched.report);
    }
    return true;
}

/* The processes start together, which takes longer than most calls; the calls take turns. */
static bool use_tools(struct entrant *entrants, size_t count, const struct answer *answer,
                      const char *program, struct error *err)
{
    struct arena *arena = entrants->arena;
    size_t total = COUNT_OF(tools) * count;
    struct runner *runners = arena_alloc(arena, total, sizeof *runners);
    bool ok = true;
    for (size_t i = 0; ok && i < total; i++) {
        const struct runner *own = &entrants[i % count].runner;
        runners[i] = (struct runner){.target = own->target,
                                     .program = own->program,
                                     .memory = own->memory,
                                     .tool = command_for(arena, program, &tools[i / count])};
        ok = !verdict_stands(&entrants[i % count].verdict) || runner_start(&runners[i], err);
    }
    for (size_t i = 0; ok && i < total; i++) {
        struct entrant *entrant = &entrants[i % count];
        ok = !verdict_stands(&entrant->verdict) ||
             use_tool_on(entrant, &tools[i / count], &runners[i], answer, err);
    }
    for (size_t i = 0; i < total; i++)
        runner_stop(&runners[i]);
    return ok;
}

bool sanitizer_check(struct entrant *entrants, size_t count, const struct answer *answer,
                     struct error *err)
{
    if (count == 0 || entrants->oracle->target->gpu < 0)
        return true;
    struct arena *arena = entrants->arena;
    const struct workshop *workshop = entrants->oracle->target->workshop;
    const char *program = toolchain_sanitizer(arena, workshop->nvcc);
    /* It talks to its target in ways that only namespaces can make safe. */
    const char *obstacle = !program                                  ? "is not installed"
                           : workshop->jail.kind == CONFINE_LANDLOCK ? "needs bubblewrap"
                                                                     : NULL;
    for (size_t i = 0; obstacle && i < count; i++)
        if (verdict_stands(&entrants[i].verdict))
            leave_unchecked(&entrants[i], "compute-sanitizer", obstacle);
    return obstacle || use_tools(entrants, count, answer, program, err);
}
