/* flavor.h: the kinds of input that a kernel is tried on, and how to fill a buffer with one. Pure.
 */
#ifndef KFORGE_FLAVOR_H
#define KFORGE_FLAVOR_H

#include "trial/axes.h"
#include "trial/bench.h"

enum {
    FLAVOR_CORE = 1,   /* tried on every candidate, however slow the reference */
    FLAVOR_HARD = 2,   /* may be ill-conditioned, so its limits may be widened a long way */
    FLAVOR_ZEROED = 4, /* every `inout` starts from zero, so that nothing hides its update */
    FLAVOR_TIES = 8,   /* values are equal to each other and to what they may be compared with */
    FLAVOR_PEAK = 16,  /* the last element alone is the largest, so a maximum depends on it */
    FLAVOR_DIP = 32,   /* or the smallest */
    FLAVOR_ENDING = FLAVOR_PEAK | FLAVOR_DIP,
};

struct flavor {
    const char *name; /* of its floating values */
    enum pattern real, integer;
    struct magnitude {
        double centre, spread;
    } wide, narrow; /* the second where FP16's range is all there is; no spread: left out */
    unsigned traits;
};

/* The first is the ordinary one: signed values near 1, or the whole of a `range`. */
extern const struct flavor flavors[];
extern const size_t flavor_count;

/* Its results are small beside its inputs, which shows the error of an approximation. */
extern const struct flavor sparse_flavor;

/* One input is huge where another is tiny, so that a product needs the digits of both. It is for a
 * pair of axes; other buffers are ordinary. */
extern const struct flavor opposed_flavor;

/* What the reference's code and contract say about the data that it should be tried on. */
struct diet {
    const struct kernel *kernel;
    bool narrow, has_reals, has_integers, has_inout;
    double literals[FILL_MOST_LITERALS];
    uint32_t literal_count;
};

struct diet diet_of(const struct kernel *kernel, const struct shape *shape);

/* False if it would add nothing for this kernel, or ask for more than its contract promises. */
bool flavor_suits(const struct flavor *flavor, const struct diet *diet);

/* "huge values and colliding integers" */
const char *flavor_text(struct arena *arena, const struct flavor *flavor, const struct diet *diet);

/* Fills an `in` or `inout` of an arranged bench. The same seed gives the same values. */
void flavor_fill(const struct flavor *flavor, const struct diet *diet, uint64_t seed,
                 const struct axis_pair *opposed, const struct bench *bench, size_t param);

#endif
