// Memory that shows overruns. Only the emulation's own sources include this.
#pragma once
#include <stddef.h>

namespace emulation
{
constexpr size_t MOST_SHARED = 227 << 10;
extern const bool backwards;

// Whole pages, with unmapped ones on both sides.
char *map_fenced(size_t bytes);

void poison_shared(size_t dynamic_bytes);

// These end the program if something was written just outside the memory.
void check_shared(size_t dynamic_bytes);
void check_allocations();
} // namespace emulation
