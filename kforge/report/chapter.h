/* chapter.h: the part of the page that tells of one shape of one job. */
#ifndef KFORGE_CHAPTER_H
#define KFORGE_CHAPTER_H

#include "report/html.h"
#include "report/searches.h"

struct chapter {
    const struct job *job;
    size_t shape;
    const char *anchor;
    const struct winner *winner; /* NULL: a miss */
    struct searches searches;    /* oldest first */
};

/* What some searches add up to. */
struct tally {
    size_t ideas, judged, failed;
    double seconds;
    struct spending spending;
};

struct tally chapter_tally(struct arena *arena, struct searches searches);

/* The winner's share of the device's copy rate: "93%", or a dash. */
const char *chapter_share(struct html *html, const struct chapter *chapter);

void chapter_put(struct html *html, const struct chapter *chapter);

#endif
