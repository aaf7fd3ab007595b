/* The table of rewrites for GPUs. Stage 0 is for making CUDA of plain code. */
#include "rewrite/rewrite.h"

#include "rewrite/stream.h"

static const struct rewrite table[] = {
    {.name = "stream", .stage = 10, .apply = stream_keep, .always = true},
};

const struct rewrites rewrites_of_cuda = {table, COUNT_OF(table)};
