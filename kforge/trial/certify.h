/* certify.h: every check, on fresh inputs, and times taken side by side. */
#ifndef KFORGE_CERTIFY_H
#define KFORGE_CERTIFY_H

#include "trial/entrant.h"

/* Leaves each outcome in the entrant's verdict. `plan` is a thorough one that no entrant has seen.
 * The reference's verdict gets its time. */
bool certify_entrants(struct oracle *oracle, const struct device *device, const struct plan *plan,
                      struct entrant *entrants, size_t count, struct verdict *reference,
                      struct error *err);

#endif
