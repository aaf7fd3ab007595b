/* wiring.h: which pointers of one call are null or the same, as `optional` and `alias` allow. Pure.
 */
#ifndef KFORGE_WIRING_H
#define KFORGE_WIRING_H

#include "kernel/kernel.h"

/* Zeroed, every buffer is there and has memory of its own. Sets have a bit for each parameter. */
struct wiring {
    uint64_t nulls;
    uint64_t guests;                         /* the inputs that lie in a result's buffer */
    unsigned char hosts[KERNEL_MOST_PARAMS]; /* that result, for each guest */
    bool apart; /* the same contents, but the guests are passed outside their hosts */
};

struct wirings {
    struct wiring *items;
    size_t count;
};

/* All that a guard lets through, other than the plain one. Each comes after those that it joins. */
struct wirings wiring_list(struct arena *arena, const struct kernel *kernel);

bool wiring_is_plain(const struct wiring *wiring);

/* Whether each guest is as large as its host at this shape. */
bool wiring_fits(const struct wiring *wiring, const struct kernel *kernel,
                 const struct shape *shape);

/* The input whose values a result holds before the call; -1 if it has no guest. */
int wiring_first_guest(const struct wiring *wiring, size_t host);

/* The parameter whose buffer is passed for this one; -1 for a null pointer. */
int wiring_source(const struct wiring *wiring, size_t param);

/* "bias is null and y is x" */
const char *wiring_text(struct arena *arena, const struct wiring *wiring,
                        const struct kernel *kernel);

/* The last place in the annotation that allows a wiring which is not plain. */
struct location wiring_location(const struct wiring *wiring, const struct kernel *kernel);

#endif
