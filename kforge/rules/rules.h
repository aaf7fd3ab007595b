/* rules.h: the reasoner that needs no network. Its knowledge is the files under rules/. */
#ifndef KFORGE_RULES_H
#define KFORGE_RULES_H

#include "rules/shelf.h"
#include "search/reasoner.h"

/* The reasoner lives in `arena`. NULL on an error. */
struct reasoner *rules_open(struct arena *arena, struct shelf shelf, struct error *err);

/* The ideas for this kind of architecture, each as "family: text". */
bool rules_hints(struct arena *arena, struct shelf shelf, struct arch arch, struct strings *hints,
                 struct error *err);

#endif
