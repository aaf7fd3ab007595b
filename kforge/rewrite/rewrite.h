/* rewrite.h: the rewrites of a reference's own code, and the candidate that a plan of them gives.
 *
 * A plan is a set of rewrites. They are always made afresh on the reference, in the order of their
 * stages, so a candidate depends on its plan alone and not on the rounds that led to it. To add a
 * rewrite, add a row to a target's table. Pure. */
#ifndef KFORGE_REWRITE_H
#define KFORGE_REWRITE_H

#include "rewrite/program.h"
#include "search/reasoner.h"

struct rewrite {
    const char *name;
    int stage; /* lower ones are made first */
    /* Changes the program where that is safe, and otherwise leaves it alone. NULL if another
     * rewrite carries this one out, by asking program_wants. */
    void (*apply)(struct program *program);
    bool always;         /* it is part of every plan, as what makes plain C into CUDA is */
    const char *with;    /* rewrites that join a plan with it, separated by spaces; may be NULL */
    const char *without; /* those that leave the plan then; may be NULL */

    /* As in an idea file. Without `text` it is never offered by itself. `when` and `shows` may be
     * NULL. It is offered only where it changes the code. */
    enum family family;
    const char *text, *when, *why, *shows;
};

/* Each in the order in which its rewrites are offered: likeliest gains first. */
struct rewrites {
    const struct rewrite *items;
    size_t count;
};

struct rewrites rewrites_for(struct arch arch);

/* The plan that `rewrite` makes of `plan`, in one order whatever the way to it. */
struct strings rewrite_extend(struct arena *arena, struct arch arch, struct strings plan,
                              const struct rewrite *rewrite);

/* Whether the plan's candidate owes something to the rewrite, and not all to its companions. */
bool rewrite_changes(struct arena *arena, const struct history *history, struct strings plan,
                     const struct rewrite *rewrite);

/* The candidate, with its knobs open. NULL if the reference cannot become one: a rewrite says so by
 * setting the program's entry to NULL. */
const char *rewrite_source(struct arena *arena, const struct history *history, struct strings plan);

/* The reference as a candidate, with not even the rewrites that are always made. */
const char *rewrite_verbatim(struct arena *arena, const struct history *history);

/* The tables. */
extern const struct rewrites rewrites_of_cuda, rewrites_of_c;

#endif
