#include "report/describe.h"

#include "base/buffer.h"
#include "base/text.h"

char *describe_speedup(struct arena *arena, double seconds, double reference_seconds)
{
    double speedup = reference_seconds / seconds;
    return arena_printf(arena, "%.*fx", speedup >= 99.95 ? 0 : speedup >= 9.995 ? 1 : 2, speedup);
}

char *describe_time(struct arena *arena, double seconds, double reference_seconds)
{
    return arena_printf(arena, "%s (%s)", text_seconds(arena, seconds),
                        describe_speedup(arena, seconds, reference_seconds));
}

char *describe_verdict(struct arena *arena, const struct verdict *verdict, double reference_seconds)
{
    if (verdict->outcome == OUTCOME_PASSED)
        return describe_time(arena, verdict->seconds, reference_seconds);
    return arena_printf(arena, "%s (check '%s')", outcome_name(verdict->outcome), verdict->check);
}

char *describe_profile(struct arena *arena, const struct verdict *verdict)
{
    const struct profile *profile = &verdict->profile;
    struct buffer text = {0};
    buffer_printf(&text, "error %.2g, noise %.1f%%", verdict->error, 100 * verdict->noise);
    if (profile->bandwidth > 0)
        buffer_printf(&text, ", %.1f GB/s (%.0f%% of a copy's)", profile->bandwidth / 1e9,
                      100 * profile->bandwidth_share);
    if (profile->launches)
        buffer_printf(&text, ", %d launch%s, %d blocks of %d threads, %.0f%% occupancy",
                      profile->launches, profile->launches == 1 ? "" : "es", profile->blocks,
                      profile->threads, 100 * profile->occupancy);
    if (profile->registers)
        buffer_printf(&text, ", %d registers", profile->registers);
    if (profile->shared_bytes)
        buffer_printf(&text, ", %s shared", text_bytes(arena, profile->shared_bytes));
    if (profile->spill_bytes)
        buffer_printf(&text, ", %s spilled", text_bytes(arena, profile->spill_bytes));
    if (*profile->instructions)
        buffer_printf(&text, "; uses %s", profile->instructions);
    return buffer_finish(&text, arena);
}

char *describe_device(struct arena *arena, const struct device *device)
{
    return arena_printf(arena, "%s, %s, confinement: %s", device->name, device->toolkit,
                        device->confinement);
}
