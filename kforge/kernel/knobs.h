/* knobs.h: the settings that a candidate leaves open. Pure.
 *
 * A candidate declares them on comment lines of their own:
 *
 *     // tune THREADS=256,128,512 UNROLL=4,8
 *     // require THREADS * UNROLL <= 2048
 *
 * Each knob is an integer macro, defined from the first `tune` line on. Its first value is the
 * author's best guess. */
#ifndef KFORGE_KNOBS_H
#define KFORGE_KNOBS_H

#include "kernel/expr.h"

enum { KNOBS_MOST_SETTINGS = 65536 }; /* before the requirements thin them out */

struct knob {
    const char *name;
    long long *values;
    size_t count;
};

struct knobs {
    struct knob *items;
    size_t count;
    const struct expr **requirements;
    size_t requirement_count;
};

/* A comment that merely begins with one of the two words is prose. `file` is for messages. */
bool knobs_parse(struct arena *arena, const char *source, const char *file, struct knobs *knobs,
                 struct error *err);

/* Lists the settings that meet the requirements, which may also use `names`: best guess first, then
 * by distance from it. A setting binds every knob, in order. With no knobs there is one, empty. */
bool knobs_expand(struct arena *arena, const struct knobs *knobs, struct bindings names,
                  struct bindings **settings, size_t *count, struct error *err);

/* The source with a #define for each knob, and without its `tune` and `require` lines. */
char *knobs_apply(struct arena *arena, const char *source, struct bindings setting);

/* The source with the setting as its best guess: each knob's value moves to the front. */
char *knobs_prefer(struct arena *arena, const char *source, struct bindings setting);

/* The `tune` line and the `require` lines, each after `mark`. */
char *knobs_lines(struct arena *arena, const struct knobs *knobs, const char *mark);

/* "THREADS=256 UNROLL=4" */
char *knobs_text(struct arena *arena, struct bindings setting);

#endif
