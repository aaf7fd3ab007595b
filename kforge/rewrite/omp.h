/* omp.h: a plain function's OpenMP pragmas, boiled down to marks on loops. Pure.
 *
 * A program means the same without its pragmas, so all that they add is a promise: that the rounds
 * of a loop do not touch each other's memory, except under `atomic` or `critical`. Marks name no
 * variable, so rewrites may rename and move what they like. */
#ifndef KFORGE_OMP_H
#define KFORGE_OMP_H

#include "rewrite/program.h"

#define OMP_THREADS "#pragma omp parallel for"
#define OMP_VECTORS "#pragma omp simd"
#define OMP_ATOMIC "#pragma omp atomic"
#define OMP_CRITICAL "#pragma omp critical"

/* Leaves OMP_THREADS on each loop whose promise is understood, with its private variables declared
 * inside it. Only `atomic` and `critical` stay besides. False, with nothing changed, if the
 * function asks OpenMP about its threads. */
bool omp_simplify(const struct program *program, struct function *function);

/* Whether a line above the statement, or above any within it, starts with the mark. */
bool omp_has(const struct node *statement, const char *mark);
bool omp_within(const struct node *piece, const char *mark);

void omp_add(struct arena *arena, struct node *statement, const char *mark);
void omp_remove(struct arena *arena, struct node *statement, const char *mark);
void omp_remove_within(struct arena *arena, struct node *piece, const char *mark);

#endif
