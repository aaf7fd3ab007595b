#include "cmd/progress.h"

#include "base/host.h"
#include "kernel/knobs.h"
#include "report/describe.h"

static void tell_idea(struct progress *progress, const struct search_progress *now)
{
    struct notes notes = console_notes(progress->console);
    note(notes, NOTE_INFO, "  round %d, %s: %s", now->round, family_name(now->idea->family),
         now->idea->text);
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

static void show_live(struct arena *arena, const struct progress *progress,
                      const struct search_progress *now)
{
    const char *head = progress->label;
    if (now->round)
        head = arena_printf(arena, "%s | round %d", head, now->round);
    if (now->best_seconds > 0)
        head = arena_printf(arena, "%s | best %s", head,
                            describe_time(arena, now->best_seconds, now->reference_seconds));
    const char *doing = now->event == SEARCH_BASELINE ? "checking the reference"
                        : now->event == SEARCH_FINALS ? "judging the finalists"
                        : now->idea                   ? now->idea->text
                                                      : "";
    console_live(progress->console, head, host_now() + now->seconds_left, doing);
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
        tell_idea(progress, now);
    else if (now->event == SEARCH_VERDICT)
        tell_verdict(arena, progress, now);
    else if (now->event == SEARCH_FINALS)
        note(notes, NOTE_INFO, "  judging the finalists on fresh inputs");
    if (now->best_seconds > 0)
        progress->best_seconds = now->best_seconds;

    show_live(arena, progress, now);
    arena_free(arena);
}
