/* rules.h: the reasoner that needs no network. Its knowledge is the files under rules/. */
#ifndef KFORGE_RULES_H
#define KFORGE_RULES_H

#include "search/reasoner.h"

/* Reads the built-in rules. The reasoner lives in `arena`. NULL on an error. */
struct reasoner *rules_open(struct arena *arena, struct error *err);

/* The built-in ideas for this kind of architecture, each as "family: text". */
bool rules_hints(struct arena *arena, struct arch arch, struct strings *hints, struct error *err);

#endif
