/* model.h: the reasoner that asks language models. */
#ifndef KFORGE_MODEL_H
#define KFORGE_MODEL_H

#include "model/panel.h"
#include "rules/shelf.h"
#include "search/reasoner.h"
#include "search/result.h"

/* `budget` is for one kernel on one architecture, and its shapes share it evenly. The reasoner
 * lives in `arena`, and borrows the panel and the shelf, whose ideas are its hints. */
struct reasoner *model_open(struct arena *arena, struct panel *panel, struct budget budget,
                            struct shelf shelf);

/* Adds a guess at what one search from the start would spend, within the budget. It asks nothing.
 */
bool model_estimate(struct reasoner *reasoner, struct arena *arena, const struct history *history,
                    struct effort effort, struct spending *spending, struct error *err);

#endif
