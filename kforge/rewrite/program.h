/* program.h: a reference's slice while rewrites work on it, and the candidate made of it. Pure.
 *
 * A function that no rewrite changed keeps its text. One that was changed is printed from its tree,
 * in which macros are expanded, except those that stand for a constant. */
#ifndef KFORGE_PROGRAM_H
#define KFORGE_PROGRAM_H

#include "kernel/kernel.h"
#include "rewrite/node.h"
#include "source/names.h"
#include "target/arch.h"
#include "trial/verdict.h"

struct function {
    const char *name;
    const char *head;    /* all before the name: "template<typename T> __global__ void" */
    struct node *params; /* a list of NODE_DECLARE */
    /* NULL if the function is opaque: it could not be parsed, or is overloaded. A local
     * that hid another has a new name, so within one statement a name means one thing. */
    struct node *body;
    const char *source;   /* its text in the slice */
    const char *as_found; /* how it printed before any rewrite */
};

struct program {
    struct arena *arena;
    const struct kernel *kernel;
    const struct shape *shape;
    struct arch arch;
    struct device device;
    struct strings plan; /* the names of the rewrites that this candidate is made with */

    enum language language;
    const char *entry;   /* the function that takes the kernel's parameters */
    int stream_position; /* among its parameters; -1: it takes none */
    struct function **functions;
    size_t function_count;
    struct names constants; /* macros and top-level constants, each with its node or NULL */
    struct names types;     /* typedefs and tags; a plain typedef with the type that it names */
    /* Structs' members, each with its type, or "" where two disagree; and "*" if one is a pointer.
     */
    struct names fields;

    struct strings knobs;   /* `tune` and `require` lines */
    struct strings prelude; /* texts that stand above the slice */
    struct piece *pieces;
    size_t piece_count;
};

/* Takes `text` as the program's code, in place of any that it had. Knobs and prelude stay. */
void program_load(struct program *program, const char *text, enum language language,
                  const char *entry, int stream_position);

/* What the entry reaches, as text for program_load. */
char *program_code(const struct program *program);

/* The candidate: knobs, prelude, what the entry reaches, and the public function. */
char *program_write(const struct program *program);

/* By the name in a call, which may have template arguments or a namespace. NULL if unknown. */
struct function *program_function(const struct program *program, const char *name);

/* Whether the plan has this rewrite, for one that another carries out. */
bool program_wants(const struct program *program, const char *rewrite);

/* Each counts once, however often it is asked for. `values` is as in "256,128,512", and loses
 * its last ones if there would be too many settings. */
void program_knob(struct program *program, const char *name, const char *values);
void program_require(struct program *program, const char *condition);
void program_prelude(struct program *program, const char *text);

/* Trees from text; see print_operand. A statement is a block unless there is just one. What cannot
 * be parsed becomes NODE_TEXT. */
struct node *program_expression(const struct program *program, const char *format, ...)
    PRINTF_LIKE(2, 3);
struct node *program_statement(const struct program *program, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* The parameter of that name; or the parameter or the first local. NULL if there is none. */
struct node *function_param(const struct function *function, const char *name);
struct node *function_variable(const struct program *program, const struct function *function,
                               const char *name);

/* `stem`, or that with a number, so that it is new to the function. */
const char *function_fresh_name(const struct program *program, const struct function *function,
                                const char *stem);

#endif
