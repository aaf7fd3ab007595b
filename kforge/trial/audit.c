#include "trial/audit.h"

#include "base/file.h"
#include "trial/check.h"
#include "trial/grade.h"

enum { LARGEST_SOURCE = 256 << 20, TAIL_SHARE = 16, MOST_DRAWS = 4 };

/* Results that need no computing. Each must be wrong on some probe. */
enum fake { FAKE_IDLE, FAKE_CONSTANT, FAKE_TAIL, FAKE_COPY, FAKE_COUNT };

static const char *const fake_texts[FAKE_COUNT] = {
    [FAKE_IDLE] = "zeros, or no change,",
    [FAKE_CONSTANT] = "one constant",
    [FAKE_TAIL] = "a damaged tail",
    [FAKE_COPY] = "a copy of an input",
};

struct audit {
    struct oracle *oracle;
    struct arena *arena;
    struct answer *ordinary;
    bool exposed[KERNEL_MOST_PARAMS][FAKE_COUNT];
    double constants[KERNEL_MOST_PARAMS]; /* each result's first element on the ordinary probe */
};

static bool seems_unwritten(const struct kernel *kernel, const struct answer *answer)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param_is_compared(&kernel->params[i]) && !answer->parts[i].summary.finite &&
            !answer->parts[i].summary.others)
            return true;
    return false;
}

/* A result of one byte equals its poison once in 256 times, so another seed gets a turn. */
static bool learn_ordinary(const struct audit *audit, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    for (int draw = 1; oracle_learn(oracle, audit->ordinary, err); draw++) {
        if (draw == MOST_DRAWS || !seems_unwritten(oracle->kernel, audit->ordinary))
            return true;
        oracle_forget(oracle, audit->ordinary);
        audit->ordinary->probe.seed = planner_draw(&oracle->planner);
    }
    return false;
}

static bool check_is_written(const struct audit *audit, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    oracle->ordinary_is_finite = true;
    for (size_t i = 0; i < oracle->kernel->param_count; i++) {
        const struct param *param = &oracle->kernel->params[i];
        const struct tally *summary = &audit->ordinary->parts[i].summary;
        if (!param_is_compared(param))
            continue;
        oracle->ordinary_is_finite &= summary->others == 0;
        if (summary->finite == 0 && summary->others == 0)
            return error_at(err, param->where,
                            "the reference writes nothing to %s; check its role and the shape",
                            param->name);
        if (summary->finite == 0)
            return error_at(err, param->where,
                            "the reference gives only NaN or infinity in %s; %sgive its inputs a "
                            "`range`",
                            param->name,
                            param->role == ROLE_OUT ? "make it `inout` if it is read, or " : "");
    }
    return true;
}

/* Calls `runner` on the ordinary probe, with the other kind of poison. */
static bool try_again(const struct audit *audit, struct runner *runner, struct grade *grade,
                      struct error *err)
{
    struct oracle *oracle = audit->oracle;
    struct bench *bench = &oracle->bench;
    struct call call = {
        .verb = VERB_CALL, .benches = {bench}, .timeout = 60 + 20 * audit->ordinary->seconds};
    struct run run;
    if (!oracle_set_up(oracle, audit->ordinary, bench, PLACE_START, err))
        return false;
    bench_poison(bench, (struct poison){bench->poison.seed, .finite = true},
                 answer_poison(audit->ordinary));
    if (!runner_call(runner, audit->arena, &call, &run, err))
        return false;
    *grade = (struct grade){run.verdict, run.culprit};
    return !verdict_stands(&run.verdict) ||
           grade_results(oracle, audit->arena, audit->ordinary, bench, grade, err);
}

static bool check_agrees_with_itself(const struct audit *audit, struct error *err)
{
    struct grade grade;
    if (!try_again(audit, &audit->oracle->runner, &grade, err))
        return false;
    if (verdict_stands(&grade.verdict))
        return true;
    const struct param *culprit = grade.culprit;
    return error_at(err, culprit ? culprit->where : audit->oracle->kernel->where,
                    "the reference does not agree with itself on the same inputs: %s; %slook for a "
                    "race or for memory that is read before it is set",
                    grade.verdict.evidence,
                    culprit && culprit->role == ROLE_OUT ? "make this `inout` if it is read, or "
                                                         : "");
}

static bool is_as_scanned(const struct kernel *kernel)
{
    struct error ignored;
    struct buffer bytes = {0};
    bool same = file_read(kernel->path, LARGEST_SOURCE, &bytes, &ignored) &&
                hash_equal(hash_bytes(bytes.data, bytes.length), kernel->file_hash);
    buffer_free(&bytes);
    return same;
}

static bool check_agrees_with_file(const struct audit *audit, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    const struct kernel *kernel = oracle->kernel;
    if (kernel->module) /* which runs whole */
        return true;
    struct runner runner = {.target = oracle->target, .program = &oracle->original};
    struct grade grade = {.verdict = oracle->original.verdict};
    bool ok = !verdict_stands(&grade.verdict) || try_again(audit, &runner, &grade, err);
    runner_stop(&runner);
    if (!ok || verdict_stands(&grade.verdict) || !is_as_scanned(kernel))
        return ok;
    if (grade.verdict.outcome == OUTCOME_WRONG)
        return error_at(
            err, kernel->where,
            "the part of this file that kforge copied gives other results than the whole "
            "file (%s); move the reference to a file of its own, and report this",
            grade.verdict.evidence);
    struct notes notes = oracle->target->workshop->options->notes;
    note(notes, NOTE_WARNING, "%s does not run alone, so the copy of %s was not checked against it",
         kernel->where.file, kernel->name);
    note(notes, NOTE_DETAIL, "%s", grade.verdict.evidence);
    return true;
}

static bool choose_witness(const struct audit *audit, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    if (!oracle->wide.kernel || !verdict_stands(&oracle->wide.verdict))
        return true;
    bool agrees;
    if (oracle->witness.runner.program != &oracle->wide)
        witness_open(&oracle->witness, oracle->target, oracle->kernel, &oracle->wide);
    if (!witness_agrees(&oracle->witness, audit->ordinary, &oracle->bench, &agrees, err))
        return false;
    if (!agrees) {
        witness_close(&oracle->witness);
        witness_open(&oracle->witness, oracle->target, oracle->kernel, &oracle->reference);
    }
    return true;
}

static void fill_constant(const struct bench *bench, struct fill fill, double value)
{
    bool floating = format_is_floating(fill.to.format);
    fill.pattern = floating ? PATTERN_BELL : PATTERN_SAME;
    fill.centre = value;
    fill.first = floating ? 0 : (uint64_t)(long long)fmin(value, 0x1p62);
    bench->machine->ops->fill(bench->machine, &fill);
}

/* Puts the fake into a result of a bench that is set up. False if there is no such fake. */
static bool forge(const struct audit *audit, const struct answer *answer, size_t param,
                  enum fake fake, size_t input)
{
    const struct bench *bench = &audit->oracle->bench;
    struct machine *machine = bench->machine;
    const struct answer_part *part = &answer->parts[param];
    const struct param *params = bench->kernel->params;
    struct fill fill = {
        .to = bench_array(bench, param), .count = part->count, .low = -INFINITY, .high = INFINITY};
    const void *from = fake == FAKE_IDLE ? part->before.address : part->want.address;
    if (fake == FAKE_COPY) {
        if (params[input].role != ROLE_IN || params[input].type != params[param].type ||
            answer->parts[input].count != part->count)
            return false;
        from = bench_array(bench, input).data;
    }
    if (fake == FAKE_CONSTANT || !from)
        fill_constant(bench, fill, from ? audit->constants[param] : 0);
    else
        machine->ops->copy(machine, fill.to.data, from, bench_bytes(bench, param));

    if (fake == FAKE_TAIL && part->count) {
        double rms = sqrt(part->summary.signal / fmax((double)part->summary.finite, 1));
        fill.count = part->count / TAIL_SHARE + 1;
        fill.to.data = (char *)fill.to.data + (part->count - fill.count) * fill.to.format.size;
        fill_constant(bench, fill, -2 * rms - !format_is_floating(fill.to.format));
    }
    return true;
}

static bool is_exposed(const struct audit *audit, const struct answer *answer, size_t param,
                       enum fake fake)
{
    size_t sources = fake == FAKE_COPY ? audit->oracle->kernel->param_count : 1;
    for (size_t input = 0; input < sources; input++)
        if (forge(audit, answer, param, fake, input) &&
            grade_is_plainly_right(answer, &audit->oracle->bench, param))
            return false;
    return true;
}

static void note_constants(struct audit *audit)
{
    const struct bench *bench = &audit->oracle->bench;
    for (size_t i = 0; i < bench->kernel->param_count; i++) {
        if (!param_is_compared(&bench->kernel->params[i]))
            continue;
        uint64_t bits = 0;
        struct format format = bench_array(bench, i).format;
        bench->machine->ops->copy(bench->machine, &bits, audit->ordinary->parts[i].want.address,
                                  (size_t)format.size);
        audit->constants[i] = number_decode(format, bits);
    }
}

/* The first fake that is still unexposed. One result may be a copy if another is computed. */
static bool find_unexposed(const struct audit *audit, size_t *param, enum fake *fake)
{
    const struct kernel *kernel = audit->oracle->kernel;
    bool all_copies = true;
    for (size_t i = 0; i < kernel->param_count; i++)
        all_copies &= !param_is_compared(&kernel->params[i]) || !audit->exposed[i][FAKE_COPY];
    for (*param = 0; *param < kernel->param_count; ++*param)
        for (*fake = 0; param_is_compared(&kernel->params[*param]) && *fake < FAKE_COUNT; ++*fake)
            if (!audit->exposed[*param][*fake] && (*fake != FAKE_COPY || all_copies))
                return true;
    return false;
}

static bool expose_fakes(struct audit *audit, const struct answer *answer, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    if (!oracle_set_up(oracle, answer, &oracle->bench, PLACE_START, err))
        return false;
    for (size_t i = 0; i < oracle->kernel->param_count; i++)
        for (enum fake fake = 0; fake < FAKE_COUNT; fake++)
            if (param_is_compared(&oracle->kernel->params[i]) && !audit->exposed[i][fake])
                audit->exposed[i][fake] = is_exposed(audit, answer, i, fake);
    return true;
}

static bool check_tells_apart(struct audit *audit, struct answer *answers, size_t count,
                              struct error *err)
{
    struct oracle *oracle = audit->oracle;
    size_t param;
    enum fake fake;
    note_constants(audit);
    for (struct answer *answer = answers; answer < answers + count; answer++) {
        bool wanted =
            wiring_is_plain(&answer->probe.wiring) && find_unexposed(audit, &param, &fake);
        if ((wanted || !answer->probe.extra) && !oracle_learn(oracle, answer, err))
            return false;
        if (wanted && answer->state == ANSWER_KNOWN && !expose_fakes(audit, answer, err))
            return false;
    }
    return !find_unexposed(audit, &param, &fake) ||
           error_at(err, oracle->kernel->params[param].where,
                    "%s would pass for %s on every test input, so right could not be told from "
                    "wrong; check the %sranges and the shape%s",
                    fake_texts[fake], oracle->kernel->params[param].name,
                    oracle->kernel->tolerance >= 0 ? "tolerance, the " : "",
                    fake == FAKE_CONSTANT ? ", or if that is meant, fill it outside the reference"
                                          : "");
}

/* In place, the reference must give what it gives on separate buffers with the same contents. */
static bool check_in_place(const struct audit *audit, struct answer *answer, struct error *err)
{
    struct oracle *oracle = audit->oracle;
    struct bench *bench = &oracle->bench;
    if (!oracle_learn(oracle, answer, err) ||
        !oracle_set_up(oracle, answer, bench, PLACE_START, err))
        return false;
    bench->wiring.apart = true;
    struct run run;
    if (!oracle_call(oracle, audit->arena, VERB_CALL, bench, &run, err))
        return false;
    struct grade grade = {.verdict = run.verdict};
    if (verdict_stands(&run.verdict) &&
        !grade_results(oracle, audit->arena, answer, bench, &grade, err))
        return false;
    const struct wiring *wiring = &answer->probe.wiring;
    return verdict_stands(&grade.verdict) ||
           error_at(err, wiring_location(wiring, oracle->kernel),
                    "where %s, the reference gives other results than on separate buffers, so it "
                    "reads what it has overwritten; remove this alias or, if that is meant, "
                    "annotate a function with one `inout`",
                    wiring_text(audit->arena, wiring, oracle->kernel));
}

bool audit_reference(struct oracle *oracle, struct answer *answers, size_t count, struct error *err)
{
    struct audit audit = {.oracle = oracle, .arena = arena_new(), .ordinary = answers};
    bool ok = learn_ordinary(&audit, err) && check_is_written(&audit, err) &&
              choose_witness(&audit, err) && check_agrees_with_itself(&audit, err) &&
              check_agrees_with_file(&audit, err) && check_tells_apart(&audit, answers, count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = !answers[i].probe.wiring.guests || check_in_place(&audit, &answers[i], err);
    arena_free(audit.arena);
    return ok;
}
