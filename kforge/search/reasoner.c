#include "search/reasoner.h"

static const char *const family_names[FAMILY_COUNT] = {
    [FAMILY_MEMORY] = "memory access", [FAMILY_LATENCY] = "latency hiding",
    [FAMILY_PRECISION] = "precision",  [FAMILY_INSTRUCTIONS] = "instructions",
    [FAMILY_OCCUPANCY] = "occupancy",  [FAMILY_CONTROL] = "control flow",
};

const char *family_name(enum family family)
{
    return family_names[family];
}

bool family_parse(const char *name, enum family *family)
{
    for (enum family each = 0; each < FAMILY_COUNT; each++) {
        if (text_equal(family_names[each], name)) {
            *family = each;
            return true;
        }
    }
    return false;
}
