/* parse.h: tokens as a tree, for the part of C and C++ that kernels are written in. Pure.
 *
 * Each function returns NULL for what it cannot read in full: a switch that falls through, a goto,
 * a lambda, a method call, assembly, a local type, a directive other than #pragma, or text past the
 * limits. */
#ifndef KFORGE_PARSE_H
#define KFORGE_PARSE_H

#include "rewrite/node.h"
#include "source/lexer.h"
#include "source/names.h"

enum { PARSE_MOST_TOKENS = 20000, PARSE_MOST_DEPTH = 400 };

/* The tokens hold no comments or macros. `types` has the names that are known to be types. */
struct node *parse_expression(struct arena *arena, struct tokens tokens, const struct names *types);

/* A block of all the statements; and a list of all the parameters, given without brackets. */
struct node *parse_statements(struct arena *arena, struct tokens tokens, const struct names *types);
struct node *parse_parameters(struct arena *arena, struct tokens tokens, const struct names *types);

/* Tokens as text, spaced as a type is. */
char *parse_spell(struct arena *arena, const struct token *first, size_t count);

#endif
