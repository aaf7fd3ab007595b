#include "trial/grade.h"

#include "trial/check.h"

enum { MOST_SAMPLES = 32, SAMPLING_SECONDS = 5 };

/* One buffer's comparison and its outcome. */
struct mark {
    const struct bench *bench;
    const struct param *param;
    struct comparison job;
    struct tally tally;
    struct gap limit;
    const char *source; /* of the wanted values */
};

static struct mark mark_buffer(const struct answer *answer, const struct bench *bench, size_t param,
                               bool truth)
{
    struct mark mark = {
        .bench = bench,
        .param = &bench->kernel->params[param],
        .job = answer_comparison(answer, bench, param, truth),
        .source = truth && answer->parts[param].truth.address ? "the reference in double precision"
                                                              : "the reference",
    };
    mark.limit = truth ? answer->parts[param].allowance : limit_of(bench->kernel, mark.param);
    mark.tally = bench->machine->ops->compare(bench->machine, &mark.job);
    return mark;
}

static bool passes(const struct mark *mark)
{
    return !mark->tally.mismatches && gap_within(gap_of(&mark->tally), mark->limit);
}

bool grade_is_plainly_right(const struct answer *answer, const struct bench *bench, size_t param)
{
    struct mark mark = mark_buffer(answer, bench, param, false);
    return passes(&mark);
}

/* "y[3][17]" */
static const char *element_text(struct arena *arena, const struct bench *bench,
                                const struct param *param, uint64_t index)
{
    const char *text = "";
    if (param->lanes > 1)
        text = arena_printf(arena, ".%c", "xyzw"[index % (uint64_t)param->lanes % 4]);
    index /= (uint64_t)param->lanes;
    for (size_t axis = param->rank; axis-- > 0;) {
        uint64_t extent = shape_extent(bench->kernel, &bench->shape, param, axis);
        text = arena_printf(arena, "[%llu]%s", (unsigned long long)(index % extent), text);
        index /= extent;
    }
    return arena_printf(arena, "%s%s", param->name, text);
}

static uint64_t fetch_bits(struct machine *machine, struct array array, uint64_t index)
{
    uint64_t bits = 0;
    size_t size = (size_t)array.format.size;
    machine->ops->copy(machine, &bits, (const char *)array.data + index * size, size);
    return bits;
}

static const char *value_text(struct arena *arena, struct format format, uint64_t bits)
{
    if (format.encoding == ENCODING_SIGNED)
        return arena_printf(arena, "%lld", integer_decode(format, bits));
    if (format.encoding == ENCODING_UNSIGNED)
        return arena_printf(arena, "%llu", (unsigned long long)bits);
    double value = number_decode(format, bits);
    return isnan(value) ? "NaN" : arena_printf(arena, "%.*g", format.size == 8 ? 17 : 9, value);
}

/* The measures, for a failure that they decided. */
static const char *excess_text(struct arena *arena, const struct mark *mark, enum check check)
{
    struct gap gap = gap_of(&mark->tally);
    if (check == CHECK_NORM)
        return arena_printf(arena, "the relative error of %s is %.2g and the limit %.2g",
                            mark->param->name, gap.norm, mark->limit.norm);
    if (check == CHECK_ELEMENT)
        return arena_printf(arena, "that is off by %.2g of its scale and the limit is %.2g",
                            gap.element, mark->limit.element);
    return arena_printf(arena, "%llu of %llu elements do not match",
                        (unsigned long long)mark->tally.mismatches,
                        (unsigned long long)mark->job.count);
}

static void explain(struct arena *arena, const struct mark *mark, struct verdict *verdict)
{
    const struct comparison *job = &mark->job;
    uint64_t at = mark->tally.mismatches ? mark->tally.mismatch_at : mark->tally.worst_at;
    uint64_t got = fetch_bits(mark->bench->machine, job->got, at);
    uint64_t want = fetch_bits(mark->bench->machine, job->want, at);
    const char *element = element_text(arena, mark->bench, mark->param, at);
    const char *got_text = value_text(arena, job->got.format, got);
    const char *want_text = value_text(arena, job->want.format, want);

    bool out = mark->param->role == ROLE_OUT;
    enum check check = mark->tally.mismatches ? (job->exact ? CHECK_EXACT : CHECK_FINITE)
                       : gap_of(&mark->tally).norm <= mark->limit.norm ? CHECK_ELEMENT
                                                                       : CHECK_NORM;
    if (out && got == poison_at(job->got_poison, job->got.format, at))
        check_fail(arena, verdict, CHECK_UNWRITTEN, "%s is never written; %s gives %s", element,
                   mark->source, want_text);
    else if (out && job->want.format.size > 1 &&
             want == poison_at(job->want_poison, job->want.format, at))
        check_fail(arena, verdict, CHECK_UNTOUCHED, "%s is set to %s; %s leaves it alone", element,
                   got_text, mark->source);
    else
        check_fail(arena, verdict, check, "%s is %s where %s gives %s; %s", element, got_text,
                   mark->source, want_text, excess_text(arena, mark, check));
}

/* The candidate may have changed what it was lent, so the witness gets the inputs afresh. */
static bool hear_witness(struct oracle *oracle, struct answer *answer, const struct bench *bench,
                         struct error *err)
{
    if (answer->witnessed)
        return true;
    feeder_restore(&oracle->feeder, answer, bench);
    return witness_testify(&oracle->witness, answer, bench, err);
}

/* A long sum's error is a random walk, which on one input may happen to end near zero. Other
 * samples of it show what an equally good kernel's can be. They take one more copy of the buffers.
 */
static bool allow_for_luck(struct oracle *oracle, const struct answer *answer, size_t param,
                           struct mark *mark, struct error *err)
{
    double bytes = bench_footprint(oracle->kernel, &answer->probe.shape);
    if (oracle->target->gpu >= 0 || 2 * bytes > oracle->planner.room ||
        !answer->parts[param].truth.address || mark->tally.mismatches ||
        !limit_may_be_luck(oracle->kernel, probe_is_hard(&answer->probe), gap_of(&mark->tally),
                           mark->limit))
        return true;
    for (int i = 0; !passes(mark) && i < MOST_SAMPLES && i * answer->seconds < SAMPLING_SECONDS;
         i++) {
        struct gap error;
        if (!witness_sample_error(&oracle->witness, &oracle->plain, answer, mark->bench, param, i,
                                  &error, err))
            return false;
        mark->limit = limit_excuse(mark->limit, error);
    }
    return true;
}

/* For a result that missed the plain limit. */
static bool hear_again(struct oracle *oracle, struct answer *answer, size_t param,
                       struct mark *mark, struct error *err)
{
    const struct bench *bench = mark->bench;
    if (!hear_witness(oracle, answer, bench, err))
        return false;
    if (answer->parts[param].by_value)
        *mark = mark_buffer(answer, bench, param, false);
    if (!passes(mark))
        *mark = mark_buffer(answer, bench, param, true);
    return allow_for_luck(oracle, answer, param, mark, err);
}

bool grade_results(struct oracle *oracle, struct arena *arena, struct answer *answer,
                   const struct bench *bench, struct grade *grade, struct error *err)
{
    const struct kernel *kernel = oracle->kernel;
    bool hard = probe_is_hard(&answer->probe);
    *grade = (struct grade){.verdict = verdict_new(OUTCOME_PASSED)};
    for (size_t i = 0; i < kernel->param_count && !grade->culprit; i++) {
        const struct param *param = &kernel->params[i];
        if (!param_is_compared(param))
            continue;
        struct mark mark = mark_buffer(answer, bench, i, false);
        if (!passes(&mark) && !mark.tally.mismatches &&
            limit_may_widen(kernel, param, hard, gap_of(&mark.tally)) &&
            !hear_again(oracle, answer, i, &mark, err))
            return false;
        grade->verdict.error = fmax(grade->verdict.error, gap_of(&mark.tally).norm);
        if (!passes(&mark)) {
            explain(arena, &mark, &grade->verdict);
            grade->culprit = param;
        }
    }
    return target_is_sound(oracle->target, err);
}

void grade_same_bits(struct arena *arena, const struct bench *bench, size_t param,
                     const struct block *earlier, struct verdict *verdict)
{
    struct array got = bench_array(bench, param), want = {earlier->address, got.format};
    struct format bits = {ENCODING_UNSIGNED, got.format.size};
    struct comparison job = {.got = {got.data, bits},
                             .want = {want.data, bits},
                             .count = bench->slots[param].count,
                             .exact = true};
    struct tally tally = bench->machine->ops->compare(bench->machine, &job);
    if (tally.mismatches)
        check_fail(
            arena, verdict, CHECK_DETERMINISTIC,
            "on the same inputs, %s is %s in one call and %s in another",
            element_text(arena, bench, &bench->kernel->params[param], tally.mismatch_at),
            value_text(arena, got.format, fetch_bits(bench->machine, want, tally.mismatch_at)),
            value_text(arena, got.format, fetch_bits(bench->machine, got, tally.mismatch_at)));
}
