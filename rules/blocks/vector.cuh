#pragma once

constexpr int VECTOR = 16 / sizeof(element_t); // elements in the widest access
