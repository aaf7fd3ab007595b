/* reasoners.h: who proposes kernels, as the settings have it. */
#ifndef KFORGE_REASONERS_H
#define KFORGE_REASONERS_H

#include "cmd/project.h"
#include "search/reasoner.h"

struct reasoners {
    struct reasoner **items; /* in the order in which they search */
    size_t count;
    bool foreign; /* they write code that must be confined */
};

/* Their names, as entries record them. It opens none of them. */
struct strings reasoners_names(const struct project *project);

bool reasoners_open(const struct project *project, struct reasoners *reasoners, struct error *err);

#endif
