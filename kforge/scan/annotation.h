/* annotation.h: what an annotation says, before it is held against the function. Pure.
 *
 * Line ends matter only to `hint`, `context` and the kernel's name, so an annotation survives a
 * formatter that wraps or joins its lines. */
#ifndef KFORGE_ANNOTATION_H
#define KFORGE_ANNOTATION_H

#include "scan/comment.h"

/* An integer expression or a floating literal. */
struct amount {
    const struct expr *expr; /* NULL if floating */
    double real;
    struct location where;
};

/* A name with whatever its line says about it. */
struct mention {
    const char *name; /* NULL: the line is absent */
    struct location where;
    struct amount low, high; /* a value is in `low` */
    const char *text;        /* a template's argument, or the type after `as` */

    enum role role;
    const struct expr **extents;
    size_t rank;
    bool has_range;
};

struct mentions {
    struct mention *items;
    size_t count;
    struct location where; /* of the first line that added to it */
};

struct annotation {
    const struct comment *comment;
    struct location where; /* of "@kforge" */
    const char *name;      /* NULL: the function's */
    struct mentions words; /* the first of each line */
    struct mention inputs, context;
    struct mentions buffers, varied, fixed, privates, template_arguments;
    struct mentions optional, aliases; /* an alias's input is its `text`, which stands at `low` */
    struct mentions launch;            /* grid, block and shared, with their values as extents */
    struct mentions knobs;             /* likewise */
    struct mentions *shapes;
    size_t shape_count;
    const struct expr **requirements;
    size_t requirement_count;
    enum precision precision;
    double tolerance; /* negative: not given */
    bool deterministic;
    struct strings hints;
    struct mention swallowed; /* a word in a reflowed hint that may have started a line */
};

bool annotation_parse(struct arena *arena, const struct comment *comment,
                      struct annotation *annotation, struct error *err);

/* Whether it is one of the words such as `in` and `shape`. */
bool annotation_starts_line(const char *word);

/* NULL if the name is not among them. */
const struct mention *mentions_find(struct mentions mentions, const char *name);

/* "; did you mean 'x'?" if one of the choices is close to the word, and otherwise `fallback`. */
const char *annotation_suggest(struct arena *arena, const char *word, struct strings choices,
                               const char *fallback);

#endif
