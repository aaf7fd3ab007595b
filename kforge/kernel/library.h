/* library.h: what the C, C++ and CUDA libraries call their functions. Pure. */
#ifndef KFORGE_LIBRARY_H
#define KFORGE_LIBRARY_H

#include "source/lexer.h"

/* Whether a function of this name may stand beside a library's, or be found by a library's code. */
bool library_overloads(const struct token *name);

/* For a mathematical function on floats, the one on doubles; otherwise NULL. */
const char *library_double_form(struct arena *arena, const char *name);

#endif
