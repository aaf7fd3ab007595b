#include "report/page.h"

#include "base/embedded.h"
#include "report/chapter.h"
#include "store/keyring.h"

#include <math.h>

struct chapters {
    struct chapter *items;
    size_t count;
};

static struct chapters list_chapters(struct arena *arena, struct jobs jobs,
                                     struct searches searches)
{
    struct chapters chapters = {0};
    size_t next = 0;
    for (size_t i = 0; i < jobs.count; i++) {
        const struct job *job = &jobs.items[i];
        for (size_t shape = 0; shape < job->kernel->shape_count; shape++) {
            struct chapter chapter = {.job = job,
                                      .shape = shape,
                                      .anchor = arena_printf(arena, "%s.%s.%zu", job->kernel->name,
                                                             job->arch ? job->arch->name : "none",
                                                             shape + 1),
                                      .winner = job->entry ? &job->entry->winners[shape] : NULL};
            for (; next < searches.count && searches.items[next].job == job &&
                   searches.items[next].shape == shape;
                 next++)
                APPEND(arena, chapter.searches.items, chapter.searches.count, searches.items[next]);
            APPEND(arena, chapters.items, chapters.count, chapter);
        }
    }
    return chapters;
}

/* 0 for a miss. */
static double speedup_of(const struct chapter *chapter)
{
    const struct winner *winner = chapter->winner;
    double speedup = winner ? winner->reference_seconds / winner->verdict.seconds : 0;
    return isnormal(speedup) && speedup > 0 ? speedup : 0;
}

/* The policy admits this one style sheet, by its hash, and nothing else. */
static void put_head(struct html *html, const char *project_name)
{
    const char *style = embedded_text("kforge/report/parts/page.css");
    html_put(html,
             "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n"
             "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
             "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
             "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
             "<title>%s · kforge report</title>\n<style>",
             keyring_sha256_base64(html->arena, style), project_name);
    buffer_puts(&html->out, style);
    html_put(html, "</style>\n</head>\n");
}

static void put_totals(struct html *html, struct chapters chapters, struct searches searches)
{
    struct arena *arena = html->arena;
    size_t measured = 0, faster = 0;
    double logarithms = 0;
    for (size_t i = 0; i < chapters.count; i++) {
        double speedup = speedup_of(&chapters.items[i]);
        measured += speedup > 0;
        faster += speedup > 0 && chapters.items[i].winner->source;
        logarithms += speedup > 0 ? log(speedup) : 0;
    }
    html_put(html, "<dl class=tiles>\n");
    html_tile(html, "Speed-up",
              html_speedup(html, 1, measured ? exp(logarithms / (double)measured) : 0),
              arena_printf(arena, "geometric mean of %s", html_count(html, measured, "result")));
    html_tile(html, "Faster", arena_printf(arena, "%zu of %zu", faster, chapters.count),
              arena_printf(arena, "%zu unbeaten, %zu missing", measured - faster,
                           chapters.count - measured));

    struct tally tally = chapter_tally(arena, searches);
    if (searches.count) {
        html_tile(html, "Candidates", arena_printf(arena, "%zu", tally.judged),
                  arena_printf(arena, "from %s; %zu failed", html_count(html, tally.ideas, "idea"),
                               tally.failed));
        html_tile(html, "Searched for", html_seconds(html, tally.seconds),
                  tally.spending.count ? usage_text(arena, spending_total(tally.spending))
                                       : "with no model");
    }
    html_put(html, "</dl>\n");
}

static void put_meter(struct html *html, const char *label, const char *figure, double share)
{
    html_put(html,
             "<td class=meter data-label=\"%s\"><b>%s</b><svg height=8 aria-hidden=true>"
             "<rect width=\"100%%\" height=8 rx=4 />"
             "<rect class=fill width=\"%.1f%%\" height=8 rx=4 /></svg></td>",
             label, figure, 100 * fmin(fmax(share, 0), 1));
}

static void put_row(struct html *html, const struct chapter *chapter, double greatest_speedup)
{
    const struct job *job = chapter->job;
    const struct winner *winner = chapter->winner;
    html_put(html,
             "<tr><th scope=row><a href=\"#%s\">%s</a> <span class=tag>%s</span>"
             "<small>%s</small></th>",
             chapter->anchor, job->kernel->name, job->arch ? job->arch->name : "no GPU",
             shape_text(html->arena, job->kernel, &job->kernel->shapes[chapter->shape]));
    if (!winner) {
        html_put(html, "<td class=aside colspan=4>Nothing is cached: %s.</td></tr>\n", job->why);
        return;
    }
    html_put(html, "<td data-label=Reference>%s</td><td data-label=Winner>%s</td>",
             html_seconds(html, winner->reference_seconds),
             winner->source ? html_seconds(html, winner->verdict.seconds) : "unbeaten");
    put_meter(html, "Speed-up",
              html_speedup(html, winner->verdict.seconds, winner->reference_seconds),
              log(speedup_of(chapter)) / log(greatest_speedup));
    put_meter(html, "Of the memory limit", chapter_share(html, chapter),
              winner->verdict.profile.bandwidth_share);
    html_put(html, "</tr>\n");
}

static void put_table(struct html *html, struct chapters chapters)
{
    double greatest_speedup = 2;
    for (size_t i = 0; i < chapters.count; i++)
        greatest_speedup = fmax(greatest_speedup, speedup_of(&chapters.items[i]));
    html_put(
        html,
        "<section class=card><table><thead><tr><th>Kernel</th><th>Reference</th>"
        "<th>Winner</th><th>Speed-up</th><th>Share of the memory limit</th></tr></thead><tbody>\n");
    for (size_t i = 0; i < chapters.count; i++)
        put_row(html, &chapters.items[i], greatest_speedup);
    html_put(
        html,
        "</tbody></table><p class=aside>The memory limit is the rate at which the device "
        "copies. A kernel that is bound by arithmetic stays far below it, and one whose "
        "data fits in a cache can pass it. The bars for speed-up are logarithmic.</p></section>\n");
}

char *page_write(struct arena *arena, const char *project_name, struct jobs jobs,
                 struct searches searches)
{
    struct html html = {.arena = arena_new()};
    struct chapters chapters = list_chapters(html.arena, jobs, searches);
    put_head(&html, project_name);
    html_put(&html, "<body><header><p class=brand>kforge report</p><h1>%s</h1>\n", project_name);
    if (chapters.count)
        put_totals(&html, chapters, searches);
    html_put(&html, "</header><main>\n");
    if (chapters.count)
        put_table(&html, chapters);
    else
        html_put(&html, "<p class=card>No function has a <code>@kforge</code> comment. "
                        "<code>kforge init</code> prints drafts.</p>\n");
    for (size_t i = 0; i < chapters.count; i++)
        chapter_put(&html, &chapters.items[i]);
    html_put(&html, "</main></body>\n</html>\n");
    arena_free(html.arena);
    return buffer_finish(&html.out, arena);
}
