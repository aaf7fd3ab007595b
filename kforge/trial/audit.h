/* audit.h: checks the reference and its annotation, before anything is judged against them. */
#ifndef KFORGE_AUDIT_H
#define KFORGE_AUDIT_H

#include "trial/oracle.h"

/* The reference must run on every probe that is not extra, keep inside its extents, agree with
 * itself and with the file that it was cut from, and give results that tell right from wrong. A
 * failure points at an annotation line. The first answer is ordinary. This also picks the witness.
 */
bool audit_reference(struct oracle *oracle, struct answer *answers, size_t count,
                     struct error *err);

#endif
