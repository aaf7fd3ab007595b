/* checkup.h: what this machine has of all that a project's settings ask for. It changes nothing,
 * starts no runner and asks no model. */
#ifndef KFORGE_CHECKUP_H
#define KFORGE_CHECKUP_H

#include "cmd/project.h"

enum health {
    HEALTH_OK,
    HEALTH_LIMITED, /* builds work, but something is out of reach */
    HEALTH_PROBLEM, /* a setting asks for what cannot work */
};

struct symptom {
    const char *topic;
    enum health health;
    const char *detail;
    const char *remedy; /* NULL: none is needed */
};

struct checkup {
    struct symptom *items;
    size_t count;
};

/* The project needs only its settings. Fails if `arch` names no architecture. */
bool checkup_run(const struct project *project, struct checkup *checkup, struct error *err);

#endif
