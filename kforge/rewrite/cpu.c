/* The table of rewrites for CPUs. */
#include "rewrite/rewrite.h"

#include "rewrite/accumulate.h"
#include "rewrite/dialect.h"
#include "rewrite/order.h"
#include "rewrite/plain.h"
#include "rewrite/pragmas.h"
#include "rewrite/strips.h"
#include "rewrite/value.h"

/* A winner is C, in which C++ would mean something else, if anything. */
static void keep_to_c(struct program *program)
{
    if (program->language != LANGUAGE_C)
        program->entry = NULL;
}

static void prepare(struct program *program)
{
    dialect_free_names(program);
    plain_prepare(program);
    if (!program->entry)
        return;
    plain_restrict(program);
    accumulate_function(program, program_function(program, program->entry));
}

static void fix_sizes(struct program *program)
{
    struct arena *arena = program->arena;
    struct function *entry = program_function(program, program->entry);
    struct bindings sizes = value_scalars(program, VALUES_CERTAIN);
    for (size_t i = sizes.count; i--;) {
        struct node *param = function_param(entry, sizes.items[i].name);
        if (!param || !node_uses(entry->body, param->text))
            continue;
        node_insert(arena, entry->body, 0,
                    program_statement(program, "const %s %s = %lld;",
                                      value_plain_type(program, param->type), param->text,
                                      sizes.items[i].value));
        param->text = arena_printf(arena, "kf_fixed_%s", param->text);
    }
}

/* Every rewrite of loops needs these, and none of them costs. */
#define BASE "restrict constants pragmas"

static const struct rewrite table[] = {
    {.name = "strips",
     .stage = 40,
     .apply = strips_make,
     .with = BASE " order",
     .without = "tiles",
     .family = FAMILY_INSTRUCTIONS,
     .text = "Take a strip of neighbouring results through the inner loops together, so that they "
             "fill vectors and share each cache line.",
     .why = "The parent takes {time}, and {uses_vector} vector arithmetic.",
     .shows = "vector"},
    {.name = "order",
     .stage = 30,
     .apply = order_loops,
     .with = BASE,
     .family = FAMILY_MEMORY,
     .text = "Order the loops so that the innermost walks memory in sequence.",
     .why = "The parent strides through memory, and reaches {share} of the copy rate."},
    {.name = "tiles",
     .stage = 41,
     .apply = order_tiles,
     .with = BASE " order",
     .without = "strips",
     .family = FAMILY_MEMORY,
     .text = "Work tile by tile, so that a cache line is used up before it is dropped.",
     .when = "traffic > 32768",
     .why = "No order of the loops suits every buffer, and the parent reaches {share} of the copy "
            "rate."},
    {.name = "vectors",
     .stage = 50,
     .apply = pragmas_add_vectors,
     .with = BASE " order",
     .family = FAMILY_INSTRUCTIONS,
     .text = "Run the innermost loops on vectors, with several partial sums.",
     .why = "The parent {uses_vector} vector arithmetic; the machine has vectors of "
            "{vector_bytes}.",
     .shows = "vector"},
    {.name = "threads",
     .stage = 20,
     .apply = pragmas_add_threads,
     .with = BASE " order",
     .family = FAMILY_OCCUPANCY,
     .text = "Share the outermost loop among threads, unless the caller is parallel itself.",
     .when = "time > 20000",
     .why = "The parent takes {time} and {uses_threads} threads, on a machine with {units} cores.",
     .shows = "threads"},
    {.name = "maths",
     .stage = 51,
     .apply = pragmas_add_vector_maths,
     .with = BASE " order vectors",
     .family = FAMILY_PRECISION,
     .text = "Call the C library's vector forms of exp, log, sin, cos and pow.",
     .why = "The parent works out such functions one value at a time, and takes {time}."},
    {.name = "constants",
     .stage = 70,
     .apply = fix_sizes,
     .with = BASE,
     .family = FAMILY_INSTRUCTIONS,
     .text = "Make the sizes constants, and tell the compiler which buffers do not overlap.",
     .why = "The parent works out its addresses at run time, and {uses_vector} vector arithmetic."},
    {.name = "native",
     .apply = keep_to_c,
     .always = true,
     .family = FAMILY_INSTRUCTIONS,
     .text = "Compile the reference as it is, for this architecture's instructions.",
     .when = "!uses_avx && vector_bytes > 16",
     .why = "The parent {uses_avx} vectors wider than 16 bytes; the machine has vectors of "
            "{vector_bytes}."},
    {.name = "restrict", .stage = 10, .apply = prepare},
    {.name = "pragmas", .stage = 60, .apply = pragmas_spell},
};

const struct rewrites rewrites_of_c = {table, COUNT_OF(table)};
