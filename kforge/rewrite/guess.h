/* guess.h: the knobs of a kernel's tiles, with first guesses from its survey. Pure. */
#ifndef KFORGE_GUESS_H
#define KFORGE_GUESS_H

#include "rewrite/survey.h"

/* Which freedoms the tiles have. */
struct freedoms {
    bool lanes, items_x, items_y, vectors, tallies;
    bool apart; /* a point's lanes are not neighbours, so that neighbouring points can be */
};

/* Each is a knob's name, or a number. */
struct tile_knobs {
    const char *threads, *across, *lanes, *items[2];
    const char *blocks; /* for each multiprocessor, with tallies */
};

/* Whether sharing loops might pay: the points are few, or each walks along a row of its own. */
bool guess_wants_lanes(const struct space *space, const struct survey *survey);

/* Whether neighbouring threads should have neighbouring turns of a loop, rather than points. */
bool guess_walks_rows(const struct survey *survey);

/* The elements in a vector. */
int guess_width(const struct survey *survey);

/* The name of a knob of the kernel that is `number` among `count`, from 0. */
const char *guess_name(struct arena *arena, const char *stem, size_t number, size_t count);

/* Declares them. */
struct tile_knobs guess_knobs(const struct space *space, const struct survey *survey,
                              struct freedoms freedoms, size_t number, size_t count);

#endif
