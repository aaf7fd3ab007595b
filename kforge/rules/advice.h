/* advice.h: an idea file: what to do, when it applies, and how to say why. Pure. */
#ifndef KFORGE_ADVICE_H
#define KFORGE_ADVICE_H

#include "rules/measures.h"
#include "search/reasoner.h"

struct advice {
    const char *name;
    bool gpu;
    enum family family;
    const char *text, *shows;
    const struct expr *when; /* over a parent's and a device's measures */
    const char *why;         /* with {MEASURE} in it */
};

bool advice_parse(struct arena *arena, const char *path, const char *text, struct advice *advice,
                  struct error *err);

/* The advice as an idea for the parent that has these measures. */
struct idea advice_give(struct arena *arena, const struct advice *advice,
                        const struct measures *measures, const char *tag);

#endif
