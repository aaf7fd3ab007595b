#include "cmd/model_settings.h"

#include "cmd/conf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double USUAL_MAX_COST = 5;

static bool check_provider(struct arena *arena, const struct assignment *assignment,
                           const char *name, struct provider_options options, struct error *err)
{
    return provider_open(arena, name, &options, err) ||
           error_at(err, assignment->where, "%s: %s", assignment->name, err->message);
}

/* A program without a slash is left for PATH. */
static const char *locate_model(struct arena *arena, const char *base, const char *name)
{
    bool has_path =
        text_starts(name, "batch:") || (text_starts(name, "command:") && strchr(name, '/'));
    if (!has_path)
        return name;
    const char *path = strchr(name, ':') + 1;
    return arena_printf(arena, "%.*s%s", (int)(path - name), name,
                        assignment_locate(arena, base, path));
}

bool model_read_names(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    struct strings *names = field;
    if (!assignment_list(arena, assignment, names, err))
        return false;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (assignment->origin == ORIGIN_PROJECT && text_starts(name, "command:"))
            return assignment_refuse(assignment,
                                     "a project's file may not name a program to run, so use "
                                     "--model, KFORGE_MODEL or your own " CONF_NAME,
                                     err);
        if (!check_provider(arena, assignment, name, (struct provider_options){0}, err))
            return false;
        names->items[i] = locate_model(arena, assignment->base, name);
    }
    return true;
}

bool model_read_word(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    (void)err;
    const char *word = assignment_text(arena, assignment);
    *(const char **)field = *word ? word : NULL;
    return true;
}

bool model_read_url(struct arena *arena, const struct assignment *assignment, void *field,
                    struct error *err)
{
    struct model_url *place = field, earlier = *place;
    model_read_word(arena, assignment, &place->url, err);
    place->trusted = assignment->origin != ORIGIN_PROJECT ||
                     (earlier.url && place->url && text_equal(earlier.url, place->url));
    return !place->url ||
           check_provider(arena, assignment, "openai:any",
                          (struct provider_options){.base_url = place->url, .withhold_key = true},
                          err);
}

bool model_read_effort(struct arena *arena, const struct assignment *assignment, void *field,
                       struct error *err)
{
    const char **effort = field;
    return model_read_word(arena, assignment, field, err) &&
           check_provider(arena, assignment, "command:any",
                          (struct provider_options){.effort = *effort}, err);
}

/* A number above 0, whose unit is left in `*unit`; 0 for "none", and negative for anything else. */
static double parse_limit(const char *text, const char **unit)
{
    *unit = "";
    if (strcasecmp(text, "none") == 0)
        return 0;
    char *end;
    double number = strtod(text, &end);
    *unit = end;
    return isfinite(number) && number > 0 ? number : -1;
}

bool model_read_max_tokens(struct arena *arena, const struct assignment *assignment, void *field,
                           struct error *err)
{
    const char *unit;
    double number = parse_limit(assignment_text(arena, assignment), &unit);
    double scale = !*unit                       ? 1
                   : strcasecmp(unit, "k") == 0 ? 1e3
                   : strcasecmp(unit, "m") == 0 ? 1e6
                                                : 0;
    *(double *)field = number * scale;
    return (number >= 0 && scale) ||
           assignment_refuse(assignment, "use a count such as 80000, 500k or 2M, or none", err);
}

bool model_read_max_cost(struct arena *arena, const struct assignment *assignment, void *field,
                         struct error *err)
{
    const char *text = assignment_text(arena, assignment), *unit = "";
    struct cost_limit *limit = field;
    limit->given = strcasecmp(text, "auto") != 0;
    limit->dollars = limit->given ? parse_limit(text + (*text == '$'), &unit) : USUAL_MAX_COST;
    return (limit->dollars >= 0 && !*unit) ||
           assignment_refuse(assignment, "use dollars above 0, such as 2.50, or none or auto", err);
}

bool model_read_prices(struct arena *arena, const struct assignment *assignment, void *field,
                       struct error *err)
{
    struct prices *prices = field;
    struct strings items;
    *prices = (struct prices){0};
    if (!assignment_list(arena, assignment, &items, err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        struct price price;
        if (!price_parse(arena, items.items[i], &price))
            return assignment_refuse(assignment,
                                     "write MODEL=INPUT/OUTPUT or MODEL=INPUT/OUTPUT/CACHED, in "
                                     "dollars for a million tokens, as in openai:NAME=1.25/10",
                                     err);
        APPEND(arena, prices->items, prices->count, price);
    }
    return true;
}

bool model_read_relay(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    int index;
    if (!assignment_choice(arena, assignment, "off ask judge", &index, err))
        return false;
    *(enum relay *)field = (enum relay)index;
    return true;
}
