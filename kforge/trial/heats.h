/* heats.h: the cheap checks and a first time, on answers that are worked out once and kept. */
#ifndef KFORGE_HEATS_H
#define KFORGE_HEATS_H

#include "trial/entrant.h"

enum { HEATS_CHECKED_SAMPLES = 2 };

struct heats {
    struct oracle *oracle;
    const struct device *device;
    struct plan plan;
    struct answer *answers; /* one for each probe */
    struct answer timed[HEATS_CHECKED_SAMPLES];
    bool all_probes; /* the extra ones too, since they are quick */
};

/* Audits the reference and times it. The heats must stay where they are until the oracle closes. */
bool heats_open(struct heats *heats, struct arena *arena, struct oracle *oracle,
                const struct device *device, struct verdict *reference, struct error *err);

/* Leaves the outcome in the entrant's verdict. */
bool heats_run(struct heats *heats, struct entrant *entrant, struct error *err);

#endif
