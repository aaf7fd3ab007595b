/* compare.h: how far one buffer is from another. For the host and the device.
 *
 * Errors are measured against the signal: the wanted value or, for an `inout`, its change. One
 * element's scale is its own signal, plus the RMS of its tile, plus a little of the whole's. */
#ifndef KFORGE_COMPARE_H
#define KFORGE_COMPARE_H

#include "number.h"

enum { COMPARE_TILE = 256 };

struct comparison {
    struct array got, want;
    struct array before; /* an `inout` before the call; no data for an `out` */
    uint64_t count;
    struct poison got_poison, want_poison; /* what each held before its call, for an `out` */
    bool exact;                            /* the bits must be the same */
    double least_scale;                    /* the part of every scale that comes from the whole */
    double free_share, free_error;         /* rounding to the stored type, which is no error */
};

struct tally {
    double error, signal;    /* sums of squares */
    uint64_t finite, others; /* wanted values that were written */
    uint64_t changed;        /* finite ones with a signal */
    double worst;            /* the largest error of an element, over its scale */
    uint64_t worst_at;
    uint64_t mismatches, mismatch_at; /* elements that no tolerance excuses, and the first */
};

ANYWHERE void tally_mismatch(struct tally *tally, uint64_t count, uint64_t first)
{
    if (count && (!tally->mismatches || first < tally->mismatch_at))
        tally->mismatch_at = first;
    tally->mismatches += count;
}

ANYWHERE void tally_merge(struct tally *tally, const struct tally *more)
{
    tally->error += more->error;
    tally->signal += more->signal;
    tally->finite += more->finite;
    tally->others += more->others;
    tally->changed += more->changed;
    if (more->worst > tally->worst) {
        tally->worst = more->worst;
        tally->worst_at = more->worst_at;
    }
    tally_mismatch(tally, more->mismatches, more->mismatch_at);
}

ANYWHERE bool is_poison(const struct comparison *job, struct array array, struct poison poison,
                        uint64_t index)
{
    return !job->before.data && array_load(array, index) == poison_at(poison, array.format, index);
}

ANYWHERE double array_number(struct array array, uint64_t index)
{
    return number_decode(array.format, array_load(array, index));
}

/* An integer can be its poison by chance, so it counts as left alone only if both are. */
ANYWHERE bool compare_is_idle_integer(const struct comparison *job, uint64_t index)
{
    return !format_is_floating(job->want.format) &&
           is_poison(job, job->want, job->want_poison, index) &&
           is_poison(job, job->got, job->got_poison, index);
}

ANYWHERE double compare_signal(const struct comparison *job, uint64_t index, double want)
{
    double change = job->before.data ? want - array_number(job->before, index) : want;
    return isfinite(change) ? change : want;
}

/* Whether `got` matches a wanted value that is not finite. */
ANYWHERE bool compare_special(const struct comparison *job, uint64_t index, double want,
                              struct tally *tally)
{
    bool left_alone = is_poison(job, job->got, job->got_poison, index);
    if (is_poison(job, job->want, job->want_poison, index))
        return left_alone;
    tally->others++;
    double got = array_number(job->got, index);
    return !left_alone && (isnan(want) ? isnan(got) : got == want);
}

ANYWHERE void compare_element(const struct comparison *job, uint64_t index, double tile_rms,
                              struct tally *tally)
{
    if (job->exact && array_load(job->got, index) != array_load(job->want, index)) {
        tally_mismatch(tally, 1, index);
        return;
    }
    double want = array_number(job->want, index), got = array_number(job->got, index);
    if (!isfinite(want)) {
        tally_mismatch(tally, !compare_special(job, index, want, tally), index);
        return;
    }
    if (compare_is_idle_integer(job, index))
        return;

    double signal = compare_signal(job, index, want);
    tally->finite++;
    tally->changed += signal != 0;
    tally->signal += signal * signal;
    if (!isfinite(got)) {
        tally_mismatch(tally, 1, index);
        return;
    }
    double error = fabs(got - want) - job->free_share * fabs(want) - job->free_error;
    if (error <= 0)
        return;
    tally->error += error * error;
    double scale = fabs(signal) + tile_rms + job->least_scale;
    if (error > tally->worst * scale) {
        tally->worst = error / scale;
        tally->worst_at = index;
    }
}

/* The sum of squared signals over every `step`th element from `begin`. */
ANYWHERE double compare_energy(const struct comparison *job, uint64_t begin, uint64_t end, int step)
{
    double energy = 0;
    for (uint64_t i = begin; i < end; i += step) {
        double signal = compare_signal(job, i, array_number(job->want, i));
        if (isfinite(signal) && !compare_is_idle_integer(job, i))
            energy += signal * signal;
    }
    return energy;
}

ANYWHERE uint64_t compare_tile_end(const struct comparison *job, uint64_t begin)
{
    return begin + COMPARE_TILE < job->count ? begin + COMPARE_TILE : job->count;
}

#endif
