/* reasoners.h: who proposes kernels, as the settings have it. */
#ifndef KFORGE_REASONERS_H
#define KFORGE_REASONERS_H

#include "cmd/project.h"
#include "model/panel.h"
#include "search/reasoner.h"

struct reasoners {
    struct reasoner **items; /* in the order in which they search */
    size_t count;
    struct panel *panel; /* the models, whose code must be confined; NULL if none is set */
};

/* Their names, as entries record them. It opens none of them. */
struct strings reasoners_names(const struct project *project);

/* Whether a search should do what it can even where its hardware is absent. */
bool reasoners_relay(const struct project *project);

bool reasoners_open(const struct project *project, struct reasoners *reasoners, struct error *err);

/* Those that search the kernel: one for its own knobs, if it has any, and then the others. Opens
 * `reasoners` if they are needed and not yet open. */
bool reasoners_for(const struct project *project, const struct kernel *kernel,
                   struct reasoners *reasoners, struct reasoners *chosen, struct error *err);

/* Moves what the models have spent since the last call to the job, and tells the user. */
void reasoners_charge(const struct project *project, const struct reasoners *reasoners,
                      struct job *job);

/* Puts a guess at what its search would spend into the job, if a model is set. */
bool reasoners_estimate(const struct project *project, struct job *job, struct error *err);

#endif
