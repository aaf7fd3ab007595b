/* probe.h: the calls that a candidate is tried on: which data, at which scalars. */
#ifndef KFORGE_PROBE_H
#define KFORGE_PROBE_H

#include "trial/flavor.h"

struct probe {
    const struct flavor *flavor;
    struct axis_pair opposed; /* under `opposed_flavor` */
    uint64_t seed;
    struct shape shape;
    enum { SCALARS_TUNED, SCALARS_VARIED, SCALARS_FREE } scalars;
    const struct param *changed; /* a scalar that is not at the tuned value, if any */
    enum placement placement;
    struct wiring wiring;
    bool finite_poison; /* for all but the reference's own first call */
    int threads;        /* as in a call */
    bool extra;         /* may be left out where the reference is slow */
    bool wild;          /* a free scalar is far from its tuned value, and may make no sense there */
};

struct plan {
    struct probe *probes; /* the first is ordinary, at the tuned shape */
    size_t count;
    double largest;        /* footprint */
    const char *unchecked; /* what the contract covers and no probe does; "" if nothing */
};

struct planner {
    struct diet diet;
    const struct shape *shape;
    double room;    /* the largest footprint that fits */
    int cores;      /* 0 on a GPU */
    uint64_t state; /* of the secret random sequence */
};

/* Seeds it from the system, so that no candidate can know the data beforehand. */
struct planner planner_new(const struct kernel *kernel, const struct shape *shape, int cores);
uint64_t planner_draw(struct planner *planner);

/* A fresh ordinary probe, as timed calls get. */
struct probe planner_ordinary(struct planner *planner);

/* Fresh probes; many more when `thorough`. Fails if a size that must be tried does not fit. */
bool planner_plan(struct planner *planner, struct arena *arena, bool thorough, struct plan *plan,
                  struct error *err);

/* Whether it may be ill-conditioned by design. */
bool probe_is_hard(const struct probe *probe);

/* "tiny values, at n=17, with 3 threads" */
const char *probe_text(struct arena *arena, const struct probe *probe, const struct diet *diet);

#endif
