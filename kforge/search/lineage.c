#include "search/lineage.h"

#include "kernel/knobs.h"
#include "search/journal.h"

bool lineage_is_shown(const struct attempt *attempt)
{
    struct arena *arena = arena_new();
    struct strings promised = text_split(arena, attempt->idea->shows, " ,");
    struct strings found = text_split(arena, attempt->verdict.profile.instructions, " ");
    bool shown = true;
    for (size_t i = 0; i < promised.count; i++)
        shown = shown && strings_has(found, promised.items[i]);
    arena_free(arena);
    return shown;
}

static struct step step_of(struct arena *arena, const struct attempt *attempt)
{
    const struct idea *idea = attempt->idea;
    return (struct step){
        .round = idea->round,
        .reasoner = attempt->draft->author ? attempt->draft->author : idea->reasoner,
        .family = attempt_is_seed(attempt) ? "" : family_name(idea->family),
        .idea = idea->text,
        .why = idea->why,
        .how = attempt->draft->how,
        .setting = knobs_text(arena, attempt->setting),
        .shows = idea->shows,
        .shown = lineage_is_shown(attempt),
        .seconds = attempt->verdict.seconds,
    };
}

void lineage_trace(struct arena *arena, const struct attempt *attempt,
                   const struct winner *incumbent, struct winner *winner)
{
    if (attempt_is_seed(attempt) && incumbent && incumbent->source &&
        text_equal(incumbent->source, attempt->draft->source)) {
        for (size_t i = 0; i < incumbent->trail_length; i++)
            APPEND(arena, winner->trail, winner->trail_length, incumbent->trail[i]);
        return;
    }
    if (attempt->idea->parent)
        lineage_trace(arena, attempt->idea->parent, incumbent, winner);
    APPEND(arena, winner->trail, winner->trail_length, step_of(arena, attempt));
}
