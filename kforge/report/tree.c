#include "report/tree.h"

#include "kernel/knobs.h"
#include "report/describe.h"
#include "report/listing.h"
#include "search/lineage.h"
#include "search/rank.h"

#include <string.h>

enum { REASON_WIDTH = 200 };

struct tree {
    struct html *html;
    const struct journal *journal;
    const char *reference;
    const struct attempt *winner; /* may be NULL */
};

static const char *source_of(struct arena *arena, const struct attempt *attempt)
{
    return knobs_apply(arena, attempt->draft->source, attempt->setting);
}

const struct attempt *tree_find_winner(struct arena *arena, const struct journal *journal,
                                       const struct winner *winner)
{
    const struct attempt *found = NULL;
    struct arena_mark mark = arena_mark(arena);
    for (size_t i = 0; winner && winner->source && !found && i < journal->attempt_count; i++) {
        const struct attempt *attempt = journal->attempts[i];
        if (rank_has_passed(attempt) && text_equal(source_of(arena, attempt), winner->source))
            found = attempt;
        arena_rewind(arena, mark);
    }
    return found;
}

/* The winner or its ancestor among the idea's attempts; NULL if the idea is off that path. */
static const struct attempt *on_path(const struct tree *tree, const struct idea *idea)
{
    const struct attempt *attempt = tree->winner;
    while (attempt && attempt->idea != idea)
        attempt = attempt->idea->parent;
    return attempt;
}

/* The attempt that stands for the idea, or NULL if none was judged. */
static const struct attempt *outcome_of(const struct tree *tree, const struct idea *idea)
{
    const struct journal *journal = tree->journal;
    struct attempts all = {(const struct attempt **)journal->attempts, journal->attempt_count};
    const struct attempt *chosen = on_path(tree, idea);
    return chosen ? chosen : rank_outcome(all, idea);
}

static void put_badge(const struct tree *tree, const struct attempt *attempt)
{
    struct html *html = tree->html;
    if (!attempt || !attempt->judged)
        html_put(html, "<span class=badge>not judged</span>");
    else if (rank_has_passed(attempt))
        html_put(html, "<span class=\"badge %s\">%s</span>",
                 on_path(tree, attempt->idea) == attempt ? "won"
                 : rank_speedup(attempt) > 1             ? "good"
                                                         : "slow",
                 html_speedup(html, attempt->verdict.seconds, attempt->reference_seconds));
    else
        html_put(html, "<span class=\"badge bad\">%s</span>",
                 attempt->verdict.outcome == OUTCOME_PASSED
                     ? "dropped"
                     : outcome_name(attempt->verdict.outcome));
}

/* The line of the evidence that says most: a compiler's first error, or else the first. */
static const char *reason_of(struct arena *arena, const struct verdict *verdict)
{
    const char *error =
        verdict->outcome == OUTCOME_NO_COMPILE ? strstr(verdict->evidence, "error") : NULL;
    const char *line = error ? error : verdict->evidence;
    return text_shorten(arena, arena_strndup(arena, line, strcspn(line, "\n")), REASON_WIDTH);
}

static void put_summary(const struct tree *tree, const struct idea *idea,
                        const struct attempt *outcome)
{
    struct html *html = tree->html;
    size_t tried = 0, failed = 0;
    for (size_t i = 0; i < tree->journal->attempt_count; i++) {
        const struct attempt *attempt = tree->journal->attempts[i];
        tried += attempt->idea == idea;
        failed += attempt->idea == idea && attempt->judged && !rank_has_passed(attempt);
    }
    html_put(html, "<summary>");
    put_badge(tree, outcome);
    html_put(html, "<span class=idea>%s</span><small>", idea->text);
    if (outcome && outcome == tree->winner)
        html_put(html, "<strong>The winner</strong> · ");
    if (idea->round)
        html_put(html, "round %d · %s · %s · ", idea->round, family_name(idea->family),
                 idea->author ? idea->author : idea->reasoner);
    html_put(html, "%s", html_count(html, tried, "attempt"));
    if (failed)
        html_put(html, ", <span class=failed>%zu failed</span>", failed);
    html_put(html, "</small>");
    if (outcome && !rank_has_passed(outcome))
        html_put(html, "<small class=failed>%s</small>", reason_of(html->arena, &outcome->verdict));
    html_put(html, "</summary>\n");
}

static struct strings remarks_on(struct arena *arena, const struct attempt *attempt)
{
    struct strings remarks = {0};
    if (*attempt->draft->how)
        strings_add(arena, &remarks, attempt->draft->how);
    if (attempt->draft->mends)
        strings_add(arena, &remarks,
                    arena_printf(arena, "repairs #%zu", attempt->draft->mends->id));
    if (attempt->duplicate)
        strings_add(arena, &remarks, "compiles to the same code as an earlier one");
    if (attempt->certified && rank_has_passed(attempt))
        strings_add(arena, &remarks, "met every check");
    if (rank_is_discredited(attempt->draft))
        strings_add(arena, &remarks, "too many of its settings failed the full checks");
    return remarks;
}

static void put_attempt(const struct tree *tree, const struct attempt *attempt)
{
    struct html *html = tree->html;
    const struct verdict *verdict = &attempt->verdict;
    html_put(html, "<li>");
    put_badge(tree, attempt);
    html_put(html, "<div>#%zu <code>%s</code> %s", attempt->id,
             knobs_text(html->arena, attempt->setting),
             strings_join(html->arena, remarks_on(html->arena, attempt), " · "));
    if (attempt->judged && verdict->outcome == OUTCOME_PASSED)
        html_put(html, "<small>%s, %s</small>", html_seconds(html, verdict->seconds),
                 describe_profile(html->arena, verdict));
    else if (attempt->judged)
        html_put(html, "<pre class=evidence><b>Check '%s'</b>\n%s</pre>", verdict->check,
                 verdict->evidence);
    html_put(html, "</div></li>\n");
}

void tree_put_step(struct html *html, const struct step *step)
{
    html_field(html, "Why", step->why);
    html_field(html, "How", step->how);
    html_field(html, "Knobs", step->setting);
    if (*step->shows)
        html_field(html, "Promised",
                   arena_printf(html->arena, "%s, which the compiled code %s", step->shows,
                                step->shown ? "has" : "does not all have"));
}

static void put_body(const struct tree *tree, const struct idea *idea,
                     const struct attempt *outcome)
{
    struct html *html = tree->html;
    bool passed = outcome && rank_has_passed(outcome);
    html_put(html, "<div class=body><dl class=fields>");
    tree_put_step(html, &(struct step){.why = idea->why,
                                       .how = "",
                                       .setting = "",
                                       .shows = passed ? idea->shows : "",
                                       .shown = passed && lineage_is_shown(outcome)});
    html_field(html, "Draws on", idea->partner ? idea->partner->idea->text : "");
    html_put(html, "</dl><ul class=attempts>\n");
    for (size_t i = 0; i < tree->journal->attempt_count; i++)
        if (tree->journal->attempts[i]->idea == idea)
            put_attempt(tree, tree->journal->attempts[i]);
    html_put(html, "</ul>");

    const struct attempt *parent = idea->parent;
    if (outcome)
        listing_put_diff(
            html,
            arena_printf(html->arena, "Changes from %s to #%zu",
                         parent ? arena_printf(html->arena, "#%zu", parent->id) : "the reference",
                         outcome->id),
            parent ? source_of(html->arena, parent) : tree->reference,
            source_of(html->arena, outcome));
    html_put(html, "</div>");
}

static void put_children(const struct tree *tree, const struct idea *parent)
{
    struct html *html = tree->html;
    bool any = false;
    for (size_t i = 0; i < tree->journal->idea_count; i++) {
        const struct idea *idea = tree->journal->ideas[i];
        if ((idea->parent ? idea->parent->idea : NULL) != parent)
            continue;
        if (!any)
            html_put(html, "<ul class=tree>\n");
        any = true;
        struct arena_mark mark = arena_mark(html->arena);
        const struct attempt *outcome = outcome_of(tree, idea);
        html_put(html, "<li><details class=\"%s\">", on_path(tree, idea) ? "node path" : "node");
        put_summary(tree, idea, outcome);
        put_body(tree, idea, outcome);
        html_put(html, "</details>\n");
        arena_rewind(html->arena, mark);
        put_children(tree, idea);
        html_put(html, "</li>\n");
    }
    if (any)
        html_put(html, "</ul>\n");
}

void tree_put(struct html *html, const struct recorded *search, const struct winner *winner)
{
    struct tree tree = {html, search->journal, search->job->kernel->slice,
                        tree_find_winner(html->arena, search->journal, winner)};
    put_children(&tree, NULL);
}
