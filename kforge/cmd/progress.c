#include "cmd/progress.h"

#include "base/host.h"
#include "kernel/knobs.h"
#include "report/describe.h"

static void tell_idea(struct arena *arena, struct progress *progress,
                      const struct search_progress *now)
{
    struct notes notes = console_notes(progress->console);
    note(notes, NOTE_INFO, "  round %d, %s: %s", now->round, family_name(now->idea->family),
         text_shorten(arena, now->idea->text, 240));
    note(notes, NOTE_DETAIL, "    because: %s", now->idea->why);
}

/* Without -v, only a new best time gets a line. */
static void tell_verdict(struct arena *arena, struct progress *progress,
                         const struct search_progress *now)
{
    const struct attempt *attempt = now->attempt;
    const struct verdict *verdict = &attempt->verdict;
    bool best = verdict->outcome == OUTCOME_PASSED && verdict->seconds < progress->best_seconds;
    const char *what = *attempt->draft->how ? attempt->draft->how : attempt->idea->text;
    note(console_notes(progress->console), best ? NOTE_INFO : NOTE_DETAIL, "    %s: %s%s%s",
         describe_verdict(arena, verdict, now->reference_seconds), text_shorten(arena, what, 120),
         attempt->setting.count ? "; " : "", knobs_text(arena, attempt->setting));
    if (verdict->outcome != OUTCOME_PASSED)
        note(console_notes(progress->console), NOTE_DETAIL, "      %s",
             text_shorten(arena, verdict->evidence, 400));
}

static void show_live(struct arena *arena, const struct progress *progress, const char *doing)
{
    const char *head = progress->label;
    if (progress->round)
        head = arena_printf(arena, "%s | round %d", head, progress->round);
    if (progress->reference_seconds > 0)
        head =
            arena_printf(arena, "%s | best %s", head,
                         describe_time(arena, progress->best_seconds, progress->reference_seconds));
    if (progress->usage.input || progress->usage.output)
        head = arena_printf(arena, "%s | %s", head, usage_text(arena, progress->usage));
    console_live(progress->console, head, progress->deadline, doing);
}

static const char *activity(const struct search_progress *now)
{
    return now->event == SEARCH_BASELINE ? "checking the reference"
           : now->event == SEARCH_FINALS ? "judging the finalists"
           : now->idea                   ? now->idea->text
                                         : "";
}

void progress_report(void *context, const struct search_progress *now)
{
    struct progress *progress = context;
    struct notes notes = console_notes(progress->console);
    struct arena *arena = arena_new();

    if (now->reference_seconds > 0 && progress->reference_seconds == 0) {
        progress->reference_seconds = progress->best_seconds = now->reference_seconds;
        note(notes, NOTE_INFO, "  the reference takes %s",
             text_seconds(arena, now->reference_seconds));
    }
    if (now->event == SEARCH_IDEA)
        tell_idea(arena, progress, now);
    else if (now->event == SEARCH_VERDICT)
        tell_verdict(arena, progress, now);
    else if (now->event == SEARCH_FINALS)
        note(notes, NOTE_INFO, "  judging the finalists on fresh inputs");
    if (now->best_seconds > 0)
        progress->best_seconds = now->best_seconds;

    progress->round = now->round;
    progress->deadline = host_now() + now->seconds_left;
    show_live(arena, progress, activity(now));
    arena_free(arena);
}

void progress_report_model(void *context, const struct panel_progress *now)
{
    struct progress *progress = context;
    struct arena *arena = arena_new();
    progress->usage = now->usage;
    show_live(arena, progress,
              arena_printf(arena, "asking %s for %s: %zu of %zu", now->model, now->subject,
                           now->answered, now->total));
    arena_free(arena);
}
