#include "rules/measures.h"

#include "base/embedded.h"
#include "rules/sheet.h"

#include <math.h>
#include <string.h>

static void add(struct arena *arena, struct measures *measures, const char *name, double value,
                const char *text)
{
    bindings_add(arena, &measures->values, name, llround(value));
    words_add(arena, &measures->texts, name, text);
}

static void add_count(struct arena *arena, struct measures *measures, const char *name, int count)
{
    add(arena, measures, name, count, arena_printf(arena, "%d", count));
}

static void add_bytes(struct arena *arena, struct measures *measures, const char *name,
                      double bytes)
{
    add(arena, measures, name, bytes, text_bytes(arena, bytes));
}

static void add_percent(struct arena *arena, struct measures *measures, const char *name,
                        double share)
{
    double percent = 100 * share;
    add(arena, measures, name, percent,
        arena_printf(arena, percent < 10 ? "%.2g%%" : "%.0f%%", percent));
}

void measures_add_contract(struct arena *arena, struct measures *measures, enum scalar type,
                           enum precision precision)
{
    add_count(arena, measures, "element_bytes", (int)scalar_info[type].size);
    /* TF32 has the digits of FP16 and the range of BF16, so it serves wherever they do. */
    add_count(arena, measures, "allows_tf32", precision != PRECISION_SAME);
}

void measures_add_device(struct arena *arena, struct measures *measures, struct arch arch,
                         const struct device *device)
{
    add_count(arena, measures, "units", device->units);
    add_bytes(arena, measures, "cache_bytes", (double)device->cache_bytes);
    if (arch.gpu) {
        add_bytes(arena, measures, "shared_limit", (double)device->shared_bytes);
        return;
    }
    static const int bytes[] = {16, 16, 16, 32, 64}, registers[] = {32, 16, 16, 16, 32};
    add_bytes(arena, measures, "vector_bytes", bytes[arch.level]);
    add_count(arena, measures, "vector_registers", registers[arch.level]);
}

struct strings measures_instructions(struct arena *arena, bool gpu)
{
    struct strings names = {0};
    struct strings lines =
        sheet_lines(arena, embedded_text("kforge/trial/harness/instructions.txt"));
    bool wanted = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (*line == '[')
            wanted = text_equal(line, gpu ? "[gpu]" : "[cpu]");
        else if (wanted && *line && *line != '#')
            strings_add(arena, &names, arena_strndup(arena, line, strcspn(line, " \t")));
    }
    return names;
}

static void add_instructions(struct arena *arena, struct measures *measures, bool gpu,
                             const char *instructions)
{
    struct strings all = measures_instructions(arena, gpu);
    struct strings used = text_split(arena, instructions, " ");
    for (size_t i = 0; i < all.count; i++) {
        char *name = arena_printf(arena, "uses_%s", all.items[i]);
        for (char *dot = strchr(name, '.'); dot; dot = strchr(dot, '.'))
            *dot = '_';
        bool uses = strings_has(used, all.items[i]);
        add(arena, measures, name, uses, uses ? "uses" : "does not use");
    }
}

void measures_add_verdict(struct arena *arena, struct measures *measures, bool gpu,
                          const struct verdict *verdict)
{
    const struct profile *profile = &verdict->profile;
    add(arena, measures, "time", verdict->seconds * 1e9, text_seconds(arena, verdict->seconds));
    add_bytes(arena, measures, "traffic", profile->bandwidth * verdict->seconds);
    add_percent(arena, measures, "share", profile->bandwidth_share);
    add_percent(arena, measures, "occupancy", profile->occupancy);
    add_count(arena, measures, "launches", profile->launches);
    add_count(arena, measures, "blocks", profile->blocks);
    add_count(arena, measures, "threads", profile->threads);
    add_count(arena, measures, "registers", profile->registers);
    add_bytes(arena, measures, "shared_bytes", profile->shared_bytes);
    add_bytes(arena, measures, "spill_bytes", profile->spill_bytes);
    add_instructions(arena, measures, gpu, profile->instructions ? profile->instructions : "");
}
