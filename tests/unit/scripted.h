/* scripted.h: a judge and a reasoner that follow a script, and a search between them.
 *
 * A source's words are its fate. "time=5" takes 5 seconds, against the reference's 100, and
 * "final=7" is its time in the finals. "broken" does not compile, "wrong" fails the screening, and
 * "racy" fails only the full checks. "code=1" and "share=1" set its compiled code and its share of
 * the bandwidth. Each knob adds to the time, by its distance from 3. */
#ifndef KFORGE_TESTS_SCRIPTED_H
#define KFORGE_TESTS_SCRIPTED_H

#include "base/file.h"
#include "base/reaper.h"
#include "search/journal.h"
#include "search/search.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

struct scripted_judge {
    struct judge judge;
    const char *device; /* NULL: absent */
    int screened, batches, heats;
    int dies_after; /* verdicts; 0: never */
};

/* A round is ideas between ";", and an idea is drafts between "|". Only the first parent gets them.
 */
struct scripted_reasoner {
    struct reasoner reasoner;
    const char *rounds[6];
    const char *mended; /* the answer to every repair */
    bool away;
    int thoughts, repairs;
    struct strings parents; /* the sources of each round's beam */
};

struct bench {
    struct arena *arena;
    struct scripted_judge judge;
    struct scripted_reasoner script;
    struct reasoner *reasoners[2];
    struct search_options options;
    struct search_result result;
    struct error err;
};

static double scripted_number(const char *source, const char *word, double fallback)
{
    const char *at = strstr(source, word);
    return at ? strtod(at + strlen(word), NULL) : fallback;
}

static struct verdict scripted_verdict(struct arena *arena, const char *source)
{
    struct verdict verdict = verdict_new(strstr(source, "broken")  ? OUTCOME_NO_COMPILE
                                         : strstr(source, "wrong") ? OUTCOME_WRONG
                                                                   : OUTCOME_PASSED);
    if (verdict.outcome != OUTCOME_PASSED)
        return verdict;
    verdict.seconds = scripted_number(source, "time=", 100);
    for (const char *at = source; (at = strstr(at, "#define ")); at++)
        verdict.seconds *= 1 + 0.1 * fabs(strtod(at + strlen("#define A"), NULL) - 3);
    verdict.code = strstr(source, "code=")
                       ? arena_printf(arena, "%g", scripted_number(source, "code=", 0))
                       : arena_strdup(arena, hash_text(source).hex);
    verdict.profile.bandwidth_share = scripted_number(source, "share=", 0);
    verdict.profile.instructions = "fma shfl";
    return verdict;
}

static bool scripted_baseline(struct judge *judge, struct arena *arena, struct baseline *baseline,
                              struct error *err)
{
    const char *device = ((struct scripted_judge *)judge)->device;
    *baseline = (struct baseline){device_from_json(arena, NULL), scripted_verdict(arena, "")};
    baseline->device.name = device;
    return device || error_status(err, STATUS_WAITING, "no device");
}

static bool scripted_screen(struct judge *judge, struct arena *arena, struct strings sources,
                            struct verdict_sink sink, struct error *err)
{
    struct scripted_judge *self = (struct scripted_judge *)judge;
    assert_non_null(self->device);
    self->batches++;
    for (size_t i = 0; i < sources.count; i++) {
        if (self->dies_after && self->screened == self->dies_after)
            return error_set(err, "killed");
        self->screened++;
        struct verdict verdict = scripted_verdict(arena, sources.items[i]);
        if (!sink.take(sink.context, i, &verdict))
            break;
    }
    return true;
}

static bool scripted_certify(struct judge *judge, struct arena *arena, struct strings sources,
                             struct verdict *verdicts, struct verdict *reference, struct error *err)
{
    (void)err;
    struct scripted_judge *self = (struct scripted_judge *)judge;
    assert_non_null(self->device);
    self->heats++;
    *reference = scripted_verdict(arena, "");
    for (size_t i = 0; i < sources.count; i++) {
        const char *source = sources.items[i];
        verdicts[i] = scripted_verdict(arena, strstr(source, "racy") ? "wrong" : source);
        verdicts[i].seconds = scripted_number(source, "final=", verdicts[i].seconds);
    }
    return true;
}

static bool scripted_compile(struct judge *judge, struct arena *arena, struct strings sources,
                             struct verdict *verdicts, struct error *err)
{
    (void)judge, (void)arena, (void)err;
    for (size_t i = 0; i < sources.count; i++)
        verdicts[i] =
            verdict_new(strstr(sources.items[i], "broken") ? OUTCOME_NO_COMPILE : OUTCOME_PASSED);
    return true;
}

static bool scripted_think(struct reasoner *reasoner, struct arena *arena,
                           const struct history *history, struct idea_request *requests,
                           size_t count, struct error *err)
{
    struct scripted_reasoner *self = (struct scripted_reasoner *)reasoner;
    if (self->away)
        return error_status(err, STATUS_WAITING, "no model");
    self->thoughts++;
    struct strings beam = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(arena, &beam,
                    requests[i].parent ? requests[i].parent->draft->source : "reference");
    strings_add(arena, &self->parents, strings_join(arena, beam, ", "));

    const char *round = self->rounds[history->round - 1];
    struct strings ideas = text_split(arena, round ? round : "", ";");
    for (size_t i = 0; i < ideas.count; i++)
        APPEND(arena, requests->ideas, requests->count,
               (struct idea){.text = ideas.items[i], .why = "", .shows = "fma", .tag = ""});
    return true;
}

static bool scripted_implement(struct reasoner *reasoner, struct arena *arena,
                               const struct history *history, struct draft_request *requests,
                               size_t count, struct error *err)
{
    (void)history;
    struct scripted_reasoner *self = (struct scripted_reasoner *)reasoner;
    if (self->away)
        return error_status(err, STATUS_WAITING, "no model");
    for (struct draft_request *request = requests; request < requests + count; request++) {
        self->repairs += request->failed != NULL;
        struct strings drafts =
            text_split(arena, request->failed ? self->mended : request->idea->text, "|");
        for (size_t i = 0; i < drafts.count; i++)
            APPEND(arena, request->drafts, request->count,
                   (struct draft){.source = drafts.items[i], .how = "", .tag = ""});
    }
    return true;
}

static struct bench *bench_new(struct arena *arena)
{
    static const struct judge_ops judge_ops = {scripted_baseline, scripted_screen, scripted_certify,
                                               scripted_compile, NULL};
    static const struct reasoner_ops reasoner_ops = {scripted_think, scripted_implement,
                                                     scripted_implement};
    static struct shape shape;
    static const struct kernel kernel = {
        .name = "k", .key = {"0123"}, .shapes = &shape, .shape_count = 1};

    struct bench *bench = arena_alloc(arena, 1, sizeof *bench);
    *bench = (struct bench){
        .arena = arena,
        .judge = {.judge = {.ops = &judge_ops}, .device = "H100"},
        .script = {.reasoner = {&reasoner_ops, "script"}},
        .reasoners = {&bench->script.reasoner},
        .options = {.kernel = &kernel,
                    .arch = {"sm_90", true, 90},
                    .effort = {.rounds = 5, .ideas = 4, .variants = 2, .beam = 2, .max_time = 1e6},
                    .judge = &bench->judge.judge,
                    .reasoners = bench->reasoners,
                    .reasoner_count = 1},
    };
    assert_true(reaper_start(&bench->err));
    bench->options.journal = reaper_scratch_folder(arena, &bench->err);
    return bench;
}

static enum status bench_run(struct bench *bench)
{
    return search_run(bench->arena, &bench->options, &bench->result, &bench->err)
               ? STATUS_DONE
               : bench->err.status;
}

/* Runs the search to its end. */
static const char *bench_winner(struct bench *bench)
{
    if (bench_run(bench) != STATUS_DONE)
        fail_msg("%s", bench->err.message);
    return bench->result.winner.source ? bench->result.winner.source : "reference";
}

static struct journal *bench_journal(struct bench *bench)
{
    return journal_read(bench->arena, journal_current(bench->arena, bench->options.journal),
                        &bench->err);
}

#endif
