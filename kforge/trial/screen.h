/* screen.h: the cheap checks and a first time, on answers that are worked out once and kept. */
#ifndef KFORGE_SCREEN_H
#define KFORGE_SCREEN_H

#include "trial/entrant.h"

enum { SCREEN_CHECKED_SAMPLES = 2 };

struct screen {
    struct oracle *oracle;
    const struct device *device;
    struct plan plan;
    struct answer *answers; /* one for each probe */
    struct answer timed[SCREEN_CHECKED_SAMPLES];
    bool all_probes; /* the extra ones too, since they are quick */
};

/* Audits the reference and times it. The screen must stay where it is until the oracle closes. */
bool screen_open(struct screen *screen, struct arena *arena, struct oracle *oracle,
                 const struct device *device, struct verdict *reference, struct error *err);

/* Leaves the outcome in the entrant's verdict. */
bool screen_entrant(struct screen *screen, struct entrant *entrant, struct error *err);

#endif
