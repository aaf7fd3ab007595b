/* kernel.h: an annotated reference, as everything after the scan sees it.
 *
 * A kernel is a snapshot: nothing in it is read from the project again. */
#ifndef KFORGE_KERNEL_H
#define KFORGE_KERNEL_H

#include "base/hash.h"
#include "base/text.h"
#include "kernel/expr.h"
#include "kernel/scalar.h"

#include <stdint.h>

enum {
    KERNEL_MOST_PARAMS = 64,
    KERNEL_MOST_POINTER_CASES = 8, /* optional buffers and aliases */
    KERNEL_ALIGNMENT = 16, /* bytes; what winners are tested at and the guard asks of pointers */
    KERNEL_UNSERVED = 801, /* cudaErrorNotSupported: a module's function has no winner to call */
    KERNEL_DECLINED = -1,  /* what a winner returns, having done nothing, to pass a call on */
};

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA };
enum role { ROLE_SCALAR, ROLE_IN, ROLE_OUT, ROLE_INOUT, ROLE_SCRATCH };
enum precision { PRECISION_SAME, PRECISION_TF32, PRECISION_FP16, PRECISION_BF16 };

/* Which values of a scalar a winner must serve. */
enum freedom {
    FREEDOM_FIXED,  /* the shape's: it is in an extent or on a `fixed` line */
    FREEDOM_VARIED, /* the shape's, and all within its `vary` bounds */
    FREEDOM_FREE,   /* any */
};

/* Both ends included. Integer bounds are expressions over scalars; floating ones are numbers. */
struct bounds {
    bool given;
    const struct expr *low, *high; /* NULL if floating */
    double real_low, real_high;
    struct location where;
};

struct param {
    const char *name;
    enum role role;
    enum scalar type;     /* the scalar's, or that of the scalars that a buffer holds */
    int lanes;            /* scalars in one element: 4 for a `float4 *`, and otherwise 1 */
    const char *spelling; /* the type in emitted code, typedefs resolved: "const float *", "int" */
    const char *own_type; /* what the reference needs it cast to; NULL: nothing */
    const struct expr **extents; /* of a buffer, outermost first, with constants as numbers */
    size_t rank;
    struct bounds bounds;  /* a buffer's `range`, or a scalar's `vary` */
    enum freedom freedom;  /* of a scalar */
    struct location where; /* a buffer's place in the annotation; a scalar's in the signature */

    bool optional;    /* the pointer may be null */
    uint64_t aliases; /* the inputs that this result may be, each by its param_bit */
    struct location optional_where, alias_where;
};

/* The scalars of one call. */
struct shape {
    struct value values[KERNEL_MOST_PARAMS]; /* by parameter; zero for buffers */
    struct bindings extras;                  /* names that only size test data */
    struct location where;
};

/* One labelled part of what the key hashes, such as a function or an annotation line. */
struct key_part {
    const char *label; /* for people: "function softmax_rows", "annotation line 'shape'" */
    const char *file;  /* where it stands, from the root; NULL for the flags. Never hashed. */
    struct hash hash;
};

struct kernel {
    const char *name;
    const char *function;   /* the reference, as the end of `slice` can call it */
    struct location where;  /* of "@kforge"; its file is relative to the root */
    enum language language; /* LANGUAGE_CUDA takes device pointers; the others are plain code */
    bool returns_status;    /* cudaError_t rather than void */
    int stream_position;    /* among the reference's own parameters; -1: it takes none */

    struct param *params; /* without the stream */
    size_t param_count;
    struct shape *shapes; /* at least one */
    size_t shape_count;
    const struct expr **requirements;
    size_t requirement_count;
    enum precision precision;
    double tolerance; /* negative: not given */
    bool deterministic;
    const char *inputs; /* the function in `slice` that fills the inputs; NULL: none */
    struct strings hints;

    /* With `tune` lines, and otherwise NULL: those and the `require` lines on knobs; and the same
     * kernel with an undefined macro for each knob, whose `tuning` is in a candidate's form. */
    const char *tuning;
    const struct kernel *open;

    const char *slice;     /* compiles alone: project headers inlined; no annotation, no path */
    const char *added;     /* the end of the slice that the scan wrote, such as a launcher */
    const char *path;      /* the reference's file, absolute */
    struct hash file_hash; /* of its bytes when it was scanned */
    struct strings flags;  /* the project's, for compiling the slice, with absolute paths */

    /* Of a PyTorch module, and otherwise NULL: JSON, as scan/module.h and pytorch/contract.h say.
     * Its slice is Python, which is only ever read, and its language says where it can run. Until
     * it has a contract, it has no parameters. */
    const char *module, *module_contract;
    const char *trace; /* the operators that the module runs, one a line; NULL for a trial */
    /* Once Python has read the module in this run: its operators as plain C, or else why not.
     * Neither is hashed or stored. */
    const char *lowered, *unlowered;

    const char *material; /* the text that is hashed */
    struct hash key;
    struct key_part *parts; /* to explain why a key changed */
    size_t part_count;
};

/* What follows this in a module's material is not compared. */
#define KERNEL_MATERIAL_END "\nend of what is compared\n"

/* Whether a stored material is that of the kernel whose material is `own`. */
bool kernel_material_fits(const char *own, const char *stored);

/* The function that the scan adds for a bare kernel. It makes the casts to `own_type` itself. */
#define KERNEL_LAUNCHER "kf_launch"

bool param_is_buffer(const struct param *param);
bool param_is_read(const struct param *param);     /* in or inout */
bool param_is_compared(const struct param *param); /* out or inout */

static inline uint64_t param_bit(size_t index)
{
    return (uint64_t)1 << index;
}

/* As annotations spell them, by the enumeration's value. A scalar's role has no name. */
extern const char *const role_names[ROLE_SCRATCH + 1];
extern const char *const precision_names[PRECISION_BF16 + 1];

/* NULL if there is no such parameter. */
const struct param *kernel_param(const struct kernel *kernel, const char *name);

/* Whether the extent of any buffer uses the name. */
bool kernel_is_sized_by(const struct kernel *kernel, const char *name);

/* The integer scalars and the extras of a shape, for expr_eval. */
struct bindings shape_bindings(struct arena *arena, const struct kernel *kernel,
                               const struct shape *shape);

/* One extent of a buffer, at an allowed shape. */
uint64_t shape_extent(const struct kernel *kernel, const struct shape *shape,
                      const struct param *param, size_t axis);

/* How many scalars of `param->type` the buffer holds. Fails on a negative extent or an overflow.
 * The scan has checked this for the kernel's own shapes. */
bool shape_count(const struct kernel *kernel, const struct shape *shape, const struct param *param,
                 size_t *count, struct error *err);

bool shape_counts_match(const struct kernel *kernel, const struct shape *shape,
                        const struct param *a, const struct param *b);

/* The bytes that a call reads plus writes if it touches each element once. */
double shape_traffic(const struct kernel *kernel, const struct shape *shape);

/* A buffer's `range` or a scalar's `vary` at this shape. The bounds must be given. */
bool shape_bounds(const struct kernel *kernel, const struct shape *shape, const struct param *param,
                  struct value *low, struct value *high, struct error *err);

/* Whether every `require` line holds and every extent can be worked out. */
bool shape_is_allowed(const struct kernel *kernel, const struct shape *shape);

/* "rows=4096 cols=65536" */
char *shape_text(struct arena *arena, const struct kernel *kernel, const struct shape *shape);

/* The contract as annotation lines, without the first, comment marks and hints. It is part of the
 * key, so its form is fixed. */
char *kernel_contract(struct arena *arena, const struct kernel *kernel);

#endif
