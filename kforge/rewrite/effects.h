/* effects.h: what a piece of a function reads and writes. Pure. Where it cannot tell, it says that
 * something is written. */
#ifndef KFORGE_EFFECTS_H
#define KFORGE_EFFECTS_H

#include "rewrite/program.h"

/* One use of memory through a pointer or an array. */
struct access {
    struct node *node; /* `a[i][j]`, `*p`, or the pointer itself where it escapes */
    const char *base;  /* the name that it goes through; NULL if there is none */
    const char *root;  /* the parameter, array or global behind `base`; NULL if unknown */
    bool reads, writes;
    bool escapes;        /* the address is handed to a function, so any element may be meant */
    struct node *atomic; /* the call, such as atomicAdd, that it is the first argument of */
};

struct accesses {
    struct access *items;
    size_t count;
};

struct accesses effects_accesses(const struct program *program, const struct function *function,
                                 const struct node *piece);

/* The root of the accesses that go through that name. */
const char *effects_root(const struct program *program, const struct function *function,
                         const char *base);

/* Whether any of them may write to `root`. */
bool effects_write_to(struct accesses accesses, const char *root);

/* How often the variable or a member of it is assigned, stepped, or lent where it may change. */
size_t effects_changes(const struct program *program, const struct node *piece, const char *name);

/* Whether a call only computes a value from its arguments: a maths function, or one of the
 * program's own that writes no memory and calls only such. */
bool effects_is_pure_call(const struct program *program, const struct node *call);

/* No assignment and no other kind of call; and, for the second, no read of memory either. */
bool effects_is_pure(const struct program *program, const struct node *expression);
bool effects_is_arithmetic(const struct program *program, const struct node *expression);

/* Whether a `return`, or a `break` that is not an inner loop's, leaves the body of a loop. */
bool effects_leaves(const struct node *body);

/* Whether it has a `return`, or a `break` or `continue` that is not one of its own loops'. */
bool effects_jumps(const struct node *piece);

/* Whether the declaration is of a pointer or an array. */
bool effects_is_pointer(const struct program *program, const struct node *declaration);

/* Whether it may be a pointer, or a struct that has one. Of structs, it is only known whether any
 * has. */
bool effects_may_hold_a_pointer(const struct program *program, const struct node *declaration);

/* The name that an address such as `(float *)p + i` or `&p[i]` starts from, or NULL. */
const char *effects_base(const struct program *program, const struct function *function,
                         const struct node *address);

#endif
