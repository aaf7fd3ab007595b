/* measures.h: what rules may know about a contract, a device and a parent, by name. Pure. */
#ifndef KFORGE_MEASURES_H
#define KFORGE_MEASURES_H

#include "kernel/kernel.h"
#include "rules/words.h"
#include "target/arch.h"
#include "trial/verdict.h"

struct measures {
    struct bindings values;    /* for conditions */
    struct replacements texts; /* for sentences, with units */
};

void measures_add_contract(struct arena *arena, struct measures *measures, enum scalar type,
                           enum precision precision);

/* Which names there are depends only on whether the architecture is a GPU. */
void measures_add_device(struct arena *arena, struct measures *measures, struct arch arch,
                         const struct device *device);
void measures_add_verdict(struct arena *arena, struct measures *measures, bool gpu,
                          const struct verdict *verdict);

/* The instructions that a verdict can list. */
struct strings measures_instructions(struct arena *arena, bool gpu);

#endif
