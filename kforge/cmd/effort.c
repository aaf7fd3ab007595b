#include "cmd/effort.h"

#include <math.h>

static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    {"rounds", offsetof(struct effort, rounds)},     {"ideas", offsetof(struct effort, ideas)},
    {"variants", offsetof(struct effort, variants)}, {"beam", offsetof(struct effort, beam)},
    {"sweep", offsetof(struct effort, sweep)},
};

static int *count_in(struct effort *effort, size_t index)
{
    return (int *)((char *)effort + counts[index].offset);
}

const char *effort_shortfall(struct arena *arena, const struct entry *entry, struct effort wanted,
                             struct strings reasoners)
{
    struct effort had = entry->effort;
    if (!had.rounds)
        return "no search at all";

    struct strings less = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (*count_in(&had, i) < *count_in(&wanted, i))
            strings_add(arena, &less,
                        arena_printf(arena, "%s %d < %d", counts[i].name, *count_in(&had, i),
                                     *count_in(&wanted, i)));
    if (had.max_time < wanted.max_time)
        strings_add(arena, &less,
                    arena_printf(arena, "max_time %gs < %gs", had.max_time, wanted.max_time));
    struct strings asked = text_split(arena, entry->reasoners, " ");
    for (size_t i = 0; i < reasoners.count; i++)
        if (!strings_has(asked, reasoners.items[i]))
            strings_add(arena, &less, arena_printf(arena, "without %s", reasoners.items[i]));
    return less.count ? strings_join(arena, less, ", ") : NULL;
}

void effort_include(struct arena *arena, const struct entry *earlier, struct effort *effort,
                    struct strings *reasoners)
{
    struct effort had = earlier->effort;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (*count_in(effort, i) < *count_in(&had, i))
            *count_in(effort, i) = *count_in(&had, i);
    effort->max_time = fmax(effort->max_time, had.max_time);

    struct strings asked = text_split(arena, earlier->reasoners, " ");
    for (size_t i = 0; i < asked.count; i++)
        strings_add_once(arena, reasoners, asked.items[i]);
}
