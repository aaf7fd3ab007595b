/* value_type.h: the types of expressions and declarations. Pure. */
#ifndef KFORGE_VALUE_TYPE_H
#define KFORGE_VALUE_TYPE_H

#include "rewrite/program.h"

/* A type without qualifiers and with typedefs resolved: "float *", "unsigned int". */
const char *value_plain_type(const struct program *program, const char *type);

/* For a variable that can be assigned to. What a pointer leads to keeps its qualifiers. */
const char *value_writable_type(const struct program *program, const char *type);

/* In the order of C's conversions. Types narrower than int are promoted to it. */
enum number { NUMBER_INT, NUMBER_LONG, NUMBER_UNSIGNED, NUMBER_FLOAT, NUMBER_DOUBLE, NUMBER_OTHER };
enum number value_kind_of_type(const struct program *program, const char *type);
enum number value_kind_of_literal(const char *text);
enum number value_kind(const struct program *program, const struct function *function,
                       const struct node *expression);

/* The function's head without its specifiers: "unsigned int". */
const char *value_result_type(const struct program *program, const struct function *function);

/* The value as a variable of that type would hold it: itself, or a cast of it. */
struct node *value_converted(const struct program *program, const struct function *function,
                             const char *type, struct node *value);

/* Whether it names an integer type narrower than int. Typedefs are not resolved. */
bool value_is_narrow(const char *type);

/* Whether it is an integer type at least as wide as int. */
bool value_is_integer_type(const struct program *program, const char *type);

/* The plain type that a declared pointer points to. NULL for anything else, arrays included. */
const char *value_element_type(const struct program *program, const struct node *declaration);

/* In bytes, of a number, the 16-bit floating ones included. 0 for any other type. */
int value_size_of_type(const struct program *program, const char *type);

#endif
