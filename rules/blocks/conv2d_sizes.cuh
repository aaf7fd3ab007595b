#pragma once
#include "blocks/conv2d.cuh"

#include <cstring>

// For recipes in which only the batch may vary.
constexpr int CHANNELS = MOST_CHANNELS, HEIGHT = MOST_HEIGHT, WIDTH = MOST_WIDTH;
constexpr int FILTERS = MOST_FILTERS, TALL = MOST_TALL, WIDE = MOST_WIDE;
constexpr int STRIDE = MOST_STRIDE, PAD = MOST_PAD, POOL = MOST_POOL, HOP = MOST_HOP;
constexpr int ROWS = MOST_ROWS, COLS = MOST_COLS;

static bool is_compiled_for(const Geometry &geometry)
{
    const Geometry compiled = {CHANNELS, HEIGHT, WIDTH, FILTERS, TALL, WIDE,
                               STRIDE,   PAD,    POOL,  HOP,     ROWS, COLS};
    return memcmp(&geometry, &compiled, sizeof compiled) == 0;
}
