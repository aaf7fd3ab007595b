/* print.h: a tree as tidy source text. Pure. */
#ifndef KFORGE_PRINT_H
#define KFORGE_PRINT_H

#include "rewrite/node.h"

/* An expression or a parameter; or a statement as whole lines, indented by `depth` levels. */
char *print_expression(struct arena *arena, const struct node *node);
char *print_statement(struct arena *arena, const struct node *node, int depth);

/* An expression that is safe beside any operator. */
char *print_operand(struct arena *arena, const struct node *node);

/* The kids from `first` on, with commas between them. */
char *print_list(struct arena *arena, const struct node *parent, size_t first);

/* How tightly a binary operator binds, from 1 for the comma; 0 for any other text. */
int print_precedence(const char *sign);

enum { PRECEDENCE_COMMA = 1, PRECEDENCE_ASSIGN, PRECEDENCE_OR, PRECEDENCE_PREFIX = 13 };

#endif
