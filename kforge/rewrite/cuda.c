/* The table of rewrites for GPUs. Stage 0 is for making CUDA of plain code. */
#include "rewrite/rewrite.h"

#include "rewrite/accumulate.h"
#include "rewrite/cheap.h"
#include "rewrite/helpers.h"
#include "rewrite/instance.h"
#include "rewrite/launch.h"
#include "rewrite/offload.h"
#include "rewrite/promise.h"
#include "rewrite/settle.h"
#include "rewrite/stream.h"
#include "rewrite/tiles.h"
#include "rewrite/unroll.h"

static void for_kernels(struct program *program,
                        void (*change)(const struct program *, struct function *))
{
    struct launches all = launches_find(program);
    for (size_t i = 0; i < all.count; i++)
        change(program, all.items[i].kernel);
}

static void write_out(struct program *program)
{
    for_kernels(program, helpers_write_out);
}

static void settle(struct program *program)
{
    for_kernels(program, settle_function);
}

static void accumulate(struct program *program)
{
    for_kernels(program, accumulate_function);
}

/* A reference's verdict has only its time and traffic, so `when` and `why` keep to those.
 * A round has few trials, so each rewrite brings those that never cost, and those that it needs. */
#define FREE "instances helpers constants restrict bounds settle accumulate"
#define DEALT FREE " block swap"

static const struct rewrite table[] = {
    {.name = "offload",
     .apply = offload_loops,
     .always = true,
     .family = FAMILY_OCCUPANCY,
     .text = "Make a kernel of each nest of parallel loops, with a thread for each round.",
     .why = "The reference runs on the host, and takes {time} with the copies there and back."},
    {.name = "stream", .stage = 10, .apply = stream_keep, .always = true},
    {.name = "tally",
     .with = DEALT " items vectors",
     .family = FAMILY_MEMORY,
     .text = "Add to a copy of the totals that each block keeps on the chip, and merge the copies "
             "at the end.",
     .why = "The parent's atomics meet in a small buffer, and it reaches {share} of the copy rate.",
     .shows = "shared"},
    {.name = "lanes",
     .with = DEALT " items vectors unroll",
     .family = FAMILY_OCCUPANCY,
     .text = "Share the turns of each long serial loop among a warp or a block, and merge their "
             "totals afterwards.",
     .when = "share < 90",
     .why =
         "Each thread has a long loop to itself, and the parent reaches {share} of the copy rate."},
    {.name = "vectors",
     .with = DEALT " items",
     .family = FAMILY_MEMORY,
     .text = "Give each thread neighbouring elements, and move them through registers in vectors "
             "of up to 16 bytes.",
     .why = "Neighbouring threads use neighbouring elements, at {share} of the copy rate."},
    {.name = "items",
     .with = DEALT,
     .family = FAMILY_LATENCY,
     .text = "Give each thread several elements, and test for the edges only at the edges.",
     .why =
         "Each thread has few loads in flight, and the parent reaches {share} of the copy rate."},
    {.name = "fast",
     .stage = 30,
     .apply = cheap_arithmetic,
     .with = FREE,
     .family = FAMILY_PRECISION,
     .text = "Keep to single precision, and use the hardware's division, square root and "
             "exponential.",
     .when = "share < 90",
     .why = "The parent reaches {share} of the copy rate, so its arithmetic may be the limit."},
    {.name = "rough",
     .stage = 31,
     .apply = cheap_functions,
     .with = FREE " fast",
     .family = FAMILY_PRECISION,
     .text = "Use the hardware's sine, cosine, logarithm and power.",
     .when = "share < 90",
     .why = "The parent reaches {share} of the copy rate, so its arithmetic may be the limit."},
    {.name = "block",
     .stage = 50,
     .apply = tiles_deal,
     .with = DEALT,
     .family = FAMILY_OCCUPANCY,
     .text = "Choose the block's size and shape anew, with neighbouring threads on neighbouring "
             "addresses.",
     .why = "The threads work alone, and the parent reaches {share} of the copy rate."},
    {.name = "unroll",
     .stage = 60,
     .apply = unroll_kernels,
     .with = FREE,
     .family = FAMILY_LATENCY,
     .text = "Unroll the innermost loops, so that several loads are in flight.",
     .why = "The parent takes {time}, and reaches {share} of the copy rate."},
    {.name = "constants",
     .stage = 20,
     .apply = promise_constants,
     .with = FREE,
     .family = FAMILY_INSTRUCTIONS,
     .text = "Make the sizes constants, and tell the compiler which buffers do not overlap.",
     .why = "The parent takes {time}, and works out its addresses at run time."},
    {.name = "restrict",
     .stage = 21,
     .apply = promise_restrict,
     .with = FREE,
     .family = FAMILY_MEMORY,
     .text =
         "Tell the compiler which buffers do not overlap, and keep running totals in registers.",
     .why = "The parent takes {time}, and must assume that any store changes its inputs."},
    {.name = "instances", .stage = 15, .apply = instance_templates},
    {.name = "helpers", .stage = 16, .apply = write_out},
    {.name = "settle", .stage = 25, .apply = settle},
    {.name = "accumulate", .stage = 26, .apply = accumulate},
    {.name = "swap"},
    {.name = "bounds", .stage = 55, .apply = promise_bounds},
};

const struct rewrites rewrites_of_cuda = {table, COUNT_OF(table)};
