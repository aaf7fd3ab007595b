#pragma once

// A PTX instruction that runs if operand n is not 0. Around an `if` the compiler would put a
// branch, and loads behind different branches wait for each other.
#define IF_OPERAND(n, instruction)                                                                 \
    "{ .reg .pred p; setp.ne.b32 p, %" #n ", 0; @p " instruction "; }"
