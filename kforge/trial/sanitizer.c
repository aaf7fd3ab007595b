#include "trial/sanitizer.h"

#include "base/file.h"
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

/* Only the toolkit's own folders are open to a confined process. */
static const char *find_sanitizer(struct arena *arena, const struct workshop *workshop)
{
    const char *path = path_join(arena, workshop->nvcc.root, "bin/compute-sanitizer");
    return file_exists(path) ? path : NULL;
}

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

static bool watch_call(struct entrant *entrant, const struct tool *tool,
                       const struct answer *answer, struct error *err)
{
    struct oracle *oracle = entrant->oracle;
    struct runner *runner = &entrant->runner;
    struct call call = {.verb = VERB_CALL, .benches = {&oracle->bench}, .timeout = CALL_SECONDS};
    struct error trouble;
    struct run run;
    if (!oracle_set_up(oracle, answer, &oracle->bench, PLACE_END, err))
        return false;
    if (!runner_call(runner, entrant->arena, &call, &run, &trouble)) {
        note(oracle->target->workshop->options->notes, NOTE_DETAIL, "%s", trouble.message);
        leave_unchecked(entrant, tool->name, "could not start");
        return true;
    }
    if (check_failed(&run.verdict, CHECK_DECLINED) &&
        (!oracle_set_up(oracle, answer, &oracle->bench, PLACE_START, err) ||
         !runner_call(runner, entrant->arena, &call, &run, err)))
        return false;

    bool late = check_failed(&run.verdict, CHECK_DEADLINE);
    const char *report = runner_retire(runner, entrant->arena, late ? 0 : REPORT_SECONDS);
    if (pattern_finds(tool->finding, report))
        check_fail(entrant->arena, &entrant->verdict, tool->check, "compute-sanitizer reports:\n%s",
                   text_shorten(entrant->arena, text_trim(entrant->arena, report), SHOWN_REPORT));
    else if (late)
        leave_unchecked(entrant, tool->name, "ran out of time");
    else if (!verdict_stands(&run.verdict) || !pattern_finds("SUMMARY: 0 ", report))
        leave_unchecked(entrant, tool->name, "could not finish");
    if (!verdict_stands(&run.verdict) || !pattern_finds("SUMMARY: 0 ", report))
        note(oracle->target->workshop->options->notes, NOTE_DETAIL, "%s: %s\n%s", tool->name,
             run.verdict.evidence, text_printable(entrant->arena, report));
    return true;
}

/* The processes start together, which takes longer than most calls; the calls take turns. */
static bool use_tool(struct entrant *entrants, size_t count, const struct answer *answer,
                     const struct tool *tool, struct strings command, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        entrants[i].runner.tool = command;
        ok = !verdict_stands(&entrants[i].verdict) || runner_start(&entrants[i].runner, err);
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = !verdict_stands(&entrants[i].verdict) || watch_call(&entrants[i], tool, answer, err);
    entrants_stop(entrants, count);
    return ok;
}

bool sanitizer_check(struct entrant *entrants, size_t count, const struct answer *answer,
                     struct error *err)
{
    if (count == 0 || entrants->oracle->target->gpu < 0)
        return true;
    struct arena *arena = entrants->arena;
    const struct workshop *workshop = entrants->oracle->target->workshop;
    const char *program = find_sanitizer(arena, workshop);
    /* It talks to its target in ways that only namespaces can make safe. */
    const char *obstacle = !program                                  ? "is not installed"
                           : workshop->jail.kind == CONFINE_LANDLOCK ? "needs bubblewrap"
                                                                     : NULL;
    for (size_t i = 0; obstacle && i < count; i++)
        if (verdict_stands(&entrants[i].verdict))
            leave_unchecked(&entrants[i], "compute-sanitizer", obstacle);
    for (size_t i = 0; !obstacle && i < COUNT_OF(tools); i++)
        if (!use_tool(entrants, count, answer, &tools[i], command_for(arena, program, &tools[i]),
                      err))
            return false;
    return true;
}
