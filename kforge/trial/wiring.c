#include "trial/wiring.h"

static bool has(uint64_t set, size_t param)
{
    return set >> param & 1;
}

/* Adds each of the wirings so far again, with `guest` in `host`. */
static void add_alias(struct arena *arena, struct wirings *all, size_t host, size_t guest)
{
    for (size_t i = 0, count = all->count; i < count; i++) {
        struct wiring wiring = all->items[i];
        if (has(wiring.nulls, host) || has(wiring.nulls | wiring.guests, guest))
            continue;
        wiring.guests |= param_bit(guest);
        wiring.hosts[guest] = (unsigned char)host;
        APPEND(arena, all->items, all->count, wiring);
    }
}

static void add_null(struct arena *arena, struct wirings *all, size_t param)
{
    for (size_t i = 0, count = all->count; i < count; i++) {
        struct wiring wiring = all->items[i];
        wiring.nulls |= param_bit(param);
        APPEND(arena, all->items, all->count, wiring);
    }
}

struct wirings wiring_list(struct arena *arena, const struct kernel *kernel)
{
    struct wirings all = {0};
    APPEND(arena, all.items, all.count, (struct wiring){0});
    for (size_t i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].optional)
            add_null(arena, &all, i);
    for (size_t host = 0; host < kernel->param_count; host++)
        for (size_t guest = 0; guest < kernel->param_count; guest++)
            if (has(kernel->params[host].aliases, guest))
                add_alias(arena, &all, host, guest);
    return (struct wirings){all.items + 1, all.count - 1};
}

bool wiring_is_plain(const struct wiring *wiring)
{
    return !wiring->nulls && !wiring->guests;
}

bool wiring_fits(const struct wiring *wiring, const struct kernel *kernel,
                 const struct shape *shape)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (has(wiring->guests, i) && !shape_counts_match(kernel, shape, &kernel->params[i],
                                                          &kernel->params[wiring->hosts[i]]))
            return false;
    return true;
}

int wiring_first_guest(const struct wiring *wiring, size_t host)
{
    for (size_t i = 0; i < KERNEL_MOST_PARAMS; i++)
        if (has(wiring->guests, i) && wiring->hosts[i] == host)
            return (int)i;
    return -1;
}

int wiring_source(const struct wiring *wiring, size_t param)
{
    if (!has(wiring->guests, param))
        return has(wiring->nulls, param) ? -1 : (int)param;
    return wiring->apart ? wiring_first_guest(wiring, wiring->hosts[param]) : wiring->hosts[param];
}

const char *wiring_text(struct arena *arena, const struct wiring *wiring,
                        const struct kernel *kernel)
{
    const struct param *params = kernel->params;
    struct strings facts = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        if (has(wiring->nulls, i))
            strings_add(arena, &facts, arena_printf(arena, "%s is null", params[i].name));
        if (has(wiring->guests, i))
            strings_add(
                arena, &facts,
                arena_printf(arena, "%s is %s", params[wiring->hosts[i]].name, params[i].name));
    }
    return strings_join(arena, facts, " and ");
}

struct location wiring_location(const struct wiring *wiring, const struct kernel *kernel)
{
    struct location where = kernel->where;
    for (size_t i = 0; i < kernel->param_count; i++) {
        if (has(wiring->nulls, i))
            where = kernel->params[i].optional_where;
        if (has(wiring->guests, i))
            where = kernel->params[wiring->hosts[i]].alias_where;
    }
    return where;
}
