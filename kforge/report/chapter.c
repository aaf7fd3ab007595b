#include "report/chapter.h"

#include "report/chart.h"
#include "report/describe.h"
#include "report/listing.h"
#include "report/tree.h"
#include "search/rank.h"

struct tally chapter_tally(struct arena *arena, struct searches searches)
{
    struct tally tally = {0};
    for (size_t i = 0; i < searches.count; i++) {
        const struct journal *journal = searches.items[i].journal;
        tally.seconds += journal->spent;
        for (size_t j = 0; j < journal->idea_count; j++)
            tally.ideas += journal->ideas[j]->round > 0;
        for (size_t j = 0; j < journal->attempt_count; j++) {
            const struct attempt *attempt = journal->attempts[j];
            tally.judged += attempt->judged && !attempt_is_seed(attempt);
            tally.failed +=
                attempt->judged && !attempt_is_seed(attempt) && !rank_has_passed(attempt);
        }
        struct spending spending = spending_of(arena, searches.items[i].transcript);
        for (size_t j = 0; j < spending.count; j++)
            spending_add(arena, &tally.spending, spending.accounts[j]);
    }
    return tally;
}

const char *chapter_share(struct html *html, const struct chapter *chapter)
{
    double percent = chapter->winner ? 100 * chapter->winner->verdict.profile.bandwidth_share : 0;
    return percent > 0 ? arena_printf(html->arena, "%.*f%%", percent < 9.95, percent) : "–";
}

static const char *gigabytes(struct arena *arena, double bytes)
{
    return arena_printf(arena, bytes >= 1e10 ? "%.0f" : "%.2g", bytes / 1e9);
}

static void put_tiles(struct html *html, const struct chapter *chapter)
{
    struct arena *arena = html->arena;
    const struct winner *winner = chapter->winner;
    const struct verdict *verdict = &winner->verdict;
    html_put(html, "<dl class=tiles>\n");
    html_tile(html, "Speed-up", html_speedup(html, verdict->seconds, winner->reference_seconds),
              winner->source ? arena_printf(arena, "over the reference's %s",
                                            html_seconds(html, winner->reference_seconds))
                             : "the reference is unbeaten");
    html_tile(html, "Time", html_seconds(html, verdict->seconds),
              arena_printf(arena, "noise %.1f%%", 100 * verdict->noise));
    html_tile(html, "Of the memory limit", chapter_share(html, chapter),
              arena_printf(arena, "%s of %s GB/s", gigabytes(arena, verdict->profile.bandwidth),
                           gigabytes(arena, winner->device.copy_rate)));
    html_tile(html, "Error", arena_printf(arena, "%.2g", verdict->error),
              "relative to the reference");
    html_put(html, "</dl>\n");
}

static void put_trail(struct html *html, const struct winner *winner)
{
    html_put(html, "<div><h3>The way to the winner</h3><ol class=trail>\n");
    for (size_t i = 0; i < winner->trail_length; i++) {
        const struct step *step = &winner->trail[i];
        html_put(html,
                 "<li><details class=node><summary><span class=\"badge won\">%s</span>"
                 "<span class=idea>%s</span><small>round %d · %s%s%s</small></summary>"
                 "<dl class=\"body fields\">",
                 html_seconds(html, step->seconds), step->idea, step->round, step->family,
                 *step->family ? " · " : "", step->reasoner);
        tree_put_step(html, step);
        html_put(html, "</dl></details></li>\n");
    }
    html_put(html, "</ol></div>\n");
}

/* The search that the chart shows: the first that holds the winner, and else the latest unless
 * the winner is another machine's. May be NULL. */
static const struct recorded *main_search(struct arena *arena, const struct chapter *chapter)
{
    struct searches searches = chapter->searches;
    for (size_t i = 0; i < searches.count; i++)
        if (tree_find_winner(arena, searches.items[i].journal, chapter->winner))
            return &searches.items[i];
    bool has_winner = chapter->winner && chapter->winner->source;
    return searches.count && !has_winner ? &searches.items[searches.count - 1] : NULL;
}

static const char *search_text(struct html *html, struct recorded search)
{
    const struct journal *journal = search.journal;
    struct tally tally = chapter_tally(html->arena, (struct searches){&search, 1});
    return arena_printf(
        html->arena, "%s, %s, %s of which %zu failed, %s%s",
        html_count(html, journal->round_count, "round"), html_count(html, tally.ideas, "idea"),
        html_count(html, tally.judged, "candidate"), tally.failed,
        html_seconds(html, tally.seconds), journal->heat_count ? "" : "; unfinished");
}

static void put_ideas(struct html *html, const struct chapter *chapter,
                      const struct recorded *search)
{
    tree_put(html, search, chapter->winner);
    if (search->journal->heat_count && search->journal->ending)
        html_put(html, "<p class=aside>The last reasoner stopped because %s.</p>\n",
                 search->journal->ending);
}

static void put_other_searches(struct html *html, const struct chapter *chapter,
                               const struct recorded *shown)
{
    for (size_t i = 0; i < chapter->searches.count; i++) {
        const struct recorded *search = &chapter->searches.items[i];
        if (search == shown)
            continue;
        html_put(html,
                 "<details class=fold><summary>Search %d <small>%s</small></summary>"
                 "<div class=inside>\n",
                 search->number, search_text(html, *search));
        chart_put_search(html, search->journal);
        put_ideas(html, chapter, search);
        html_put(html, "</div></details>\n");
    }
}

static void put_spending(struct html *html, const struct chapter *chapter)
{
    struct spending spending = chapter_tally(html->arena, chapter->searches).spending;
    if (spending.count)
        html_put(html, "<h3>Tokens and cost</h3>\n");
    for (size_t i = 0; i < spending.count; i++)
        html_put(html, "<div>%s%s</div>\n", account_text(html->arena, &spending.accounts[i]),
                 spending.accounts[i].usage.priced ? "" : ", at no known price");
}

static void put_record(struct html *html, const struct chapter *chapter)
{
    struct arena *arena = html->arena;
    const struct winner *winner = chapter->winner;
    html_put(html, "<details class=\"fold first\"><summary>Contract and measurements</summary>"
                   "<dl class=\"inside fields\">\n");
    if (winner) {
        html_field(html, "Searched by", chapter->job->entry->reasoners);
        html_field(html, "Judged on", describe_device(arena, &winner->device));
        html_field(html, "Measured", describe_profile(arena, &winner->verdict));
        html_field(html, "Unchecked", winner->verdict.evidence);
    }
    html_field(html, "Note", chapter->job->remark ? chapter->job->remark : "");
    html_put(html,
             "<dt>Contract</dt><dd><pre>%s</pre></dd><dt>Key</dt><dd><code>%s</code></dd></dl></"
             "details>\n",
             kernel_contract(arena, chapter->job->kernel), chapter->job->kernel->key.hex);
}

static void put_story(struct html *html, const struct chapter *chapter,
                      const struct recorded *search)
{
    const struct winner *winner = chapter->winner;
    bool won = winner && winner->source;
    html_put(html, "<div class=pair>\n");
    if (search)
        chart_put_search(html, search->journal);
    else if (won)
        chart_put_trail(html, winner);
    if (won)
        put_trail(html, winner);
    html_put(html, "</div>\n");

    if (search) {
        html_put(html, "<h3>Every idea <small>%s</small></h3>\n", search_text(html, *search));
        put_ideas(html, chapter, search);
    } else if (winner) {
        html_put(html, "<p class=aside>This machine has no journal of the search behind this "
                       "result, so the ideas that failed and what the search cost are not "
                       "known here.</p>\n");
    }
}

void chapter_put(struct html *html, const struct chapter *chapter)
{
    const struct job *job = chapter->job;
    const struct kernel *kernel = job->kernel;
    const struct winner *winner = chapter->winner;
    html_put(html,
             "<section class=card id=\"%s\"><h2>%s <span class=tag>%s</span></h2>"
             "<p class=aside><code>%s</code> · %s:%d",
             chapter->anchor, kernel->name, job->arch ? job->arch->name : "no GPU",
             shape_text(html->arena, kernel, &kernel->shapes[chapter->shape]), kernel->where.file,
             kernel->where.line);
    html_put(html, "%s%s</p>\n", winner ? " · " : "", winner ? winner->device.name : "");
    if (winner)
        put_tiles(html, chapter);
    else
        html_put(html, "<p>Nothing is cached: %s.</p>\n", job->why);

    const struct recorded *search = main_search(html->arena, chapter);
    put_story(html, chapter, search);
    put_spending(html, chapter);
    put_record(html, chapter);
    listing_put(html, "The reference", kernel->slice);
    if (winner && winner->source)
        listing_put(html, "The winner", winner->source);
    put_other_searches(html, chapter, search);
    html_put(html, "</section>\n");
}
