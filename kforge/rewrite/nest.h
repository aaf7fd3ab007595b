/* nest.h: loops of a prepared plain entry whose rounds may run in any order, or at once. Pure. */
#ifndef KFORGE_NEST_H
#define KFORGE_NEST_H

#include "rewrite/counted.h"
#include "rewrite/reduction.h"
#include "rewrite/value.h"

enum { NEST_DEEPEST = 8, NEST_MOST_UNROLLED = 5 };

struct level {
    struct counted counted;        /* it declares its counter */
    const char *type;              /* the counter's */
    long long step;                /* positive */
    long long trips[VALUES_COUNT]; /* -1 where they are not known */
};

/* Each level is the last thing in the one before, and its bounds do not depend on that. */
struct nest {
    struct level levels[NEST_DEEPEST];
    size_t depth;
    struct reductions reductions;
};

/* False unless the loop is marked as parallel or can be shown to be. The nest has at most `depth`
 * levels. What stands before an inner level is declarations of values that never change. */
bool nest_read(const struct program *program, const struct function *entry, struct node *loop,
               size_t depth, struct nest *nest);

/* Lets `change` work on each nest of the entry, and on those within one that it leaves alone. */
void nest_visit(struct program *program,
                void (*change)(struct program *, const struct function *entry, struct nest *));

/* Those declarations, and then the statements of the innermost level. */
struct node *nest_body(struct arena *arena, const struct nest *nest);

/* The level along which memory is walked best; of equals, the innermost. */
size_t nest_smoothest(const struct program *program, const struct function *entry,
                      const struct nest *nest);

/* What the counter stays below, as an operand. */
const char *level_end(struct arena *arena, const struct level *level);

/* Whether it is known to have fewer rounds than that at the tuned shape. */
bool level_is_short(const struct level *level, long long trips);

/* Whether its rounds are a multiple of that in every call. */
bool level_is_multiple(const struct level *level, long long trips);

/* Whether it is a loop of so few rounds that it is best unrolled; and whether the piece has any
 * other loop. */
bool nest_is_unrolled(const struct program *program, const struct function *entry,
                      struct node *loop);
bool nest_has_long_loop(const struct program *program, const struct function *entry,
                        struct node *piece);

/* Whether the piece only computes and assigns: it has no atomic and calls only pure functions. */
bool nest_is_simple(const struct program *program, const struct node *piece);

/* How often a loop's body runs; -1 if it is not a counted loop, or that is not known. */
long long nest_trips(const struct program *program, const struct function *entry, struct node *loop,
                     enum certainty certainty);

/* A guess at the operations that the piece makes at the tuned shape. */
double nest_work(const struct program *program, const struct function *entry, struct node *piece);

#endif
