/* parcel.h: a judge's options as JSON, with all of the kernel that a trial needs. Pure.
 *
 * A kernel is a snapshot, so the other side needs none of the project's files. */
#ifndef KFORGE_PARCEL_H
#define KFORGE_PARCEL_H

#include "trial/judge.h"

/* The notes stay behind. */
struct json *parcel_pack(const struct judge_options *options);

bool parcel_unpack(struct arena *arena, const struct json *json, struct judge_options *options,
                   struct error *err);

#endif
