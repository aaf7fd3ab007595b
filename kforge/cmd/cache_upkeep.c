#include "cmd/cache_actions.h"

#include "report/describe.h"
#include "report/table.h"
#include "store/upkeep.h"

#include <time.h>

/* A result that is a few numbers: a line for each, or a JSON object. */
struct figure {
    const char *name;
    double value;
};

static void print_figures(const struct project *project, const struct figure *figures, size_t count)
{
    struct json *json = json_new_object();
    for (const struct figure *figure = figures; figure < figures + count; figure++) {
        json_put_number(json, figure->name, figure->value);
        if (!project->arguments->json)
            printf("%-16s %s\n", figure->name,
                   text_ends(figure->name, "bytes")
                       ? text_bytes(project->arena, figure->value)
                       : arena_printf(project->arena, "%.0f", figure->value));
    }
    if (project->arguments->json)
        project_print_json(project, json);
    else
        json_free(json);
}

bool cache_action_stats(const struct project *project, struct cache_operands operands,
                        struct error *err)
{
    (void)operands;
    struct upkeep_stats stats;
    if (!upkeep_stats(project->cache, &stats, err))
        return false;
    enum { SIZES = 4 };
    struct figure figures[SIZES + COUNTER_COUNT] = {
        {"entries", (double)stats.entries},
        {"database_bytes", stats.database_bytes},
        {"journal_bytes", stats.journal_bytes},
        {"all_bytes", stats.all_bytes},
    };
    for (int i = 0; i < COUNTER_COUNT; i++)
        figures[SIZES + i] = (struct figure){counter_names[i], (double)stats.counters.of[i]};
    note(project->notes, NOTE_INFO, "the cache in %s", project->config.cache_dir.entries);
    print_figures(project, figures, COUNT_OF(figures));
    return true;
}

struct listing {
    struct arena *arena;
    struct table table;
    struct json *elements; /* NULL: the table is wanted */
};

static const char *day_of(struct arena *arena, long long seconds)
{
    char day[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){seconds}, &parts))
        strftime(day, sizeof day, "%F", &parts);
    return arena_strdup(arena, day);
}

static void add_element(struct json *elements, const struct holding *holding, double speedup)
{
    struct json *json = json_put(elements, NULL, json_new_object());
    json_put_string(json, "name", holding->entry->name);
    json_put_string(json, "arch", holding->entry->arch);
    json_put_string(json, "key", holding->entry->key.hex);
    json_put_bool(json, "unbeaten", entry_is_unbeaten(holding->entry));
    json_put_measured(json, "speedup", speedup);
    json_put_number(json, "bytes", (double)holding->bytes);
    json_put_number(json, "used", (double)holding->used);
    json_put_bool(json, "foreign", holding->foreign);
    json_put_bool(json, "revoked", holding->revoked);
    struct json *signers = json_put(json, "signers", json_new_array());
    for (size_t i = 0; i < holding->signers.count; i++)
        json_put_string(signers, NULL, holding->signers.items[i]);
}

static void add_holding(void *context, const struct holding *holding)
{
    struct listing *listing = context;
    struct arena *arena = listing->arena;
    const struct entry *entry = holding->entry;
    double seconds = 0, reference_seconds = 0;
    for (size_t i = 0; i < entry->winner_count; i++) {
        seconds += entry->winners[i].verdict.seconds;
        reference_seconds += entry->winners[i].reference_seconds;
    }
    if (listing->elements) {
        add_element(listing->elements, holding, reference_seconds / seconds);
        return;
    }
    const char *row[] = {
        text_printable(arena, entry->name),
        text_printable(arena, entry->arch),
        arena_printf(arena, "%.12s", entry->key.hex),
        entry_is_unbeaten(entry) ? "unbeaten" : describe_speedup(arena, seconds, reference_seconds),
        text_bytes(arena, (double)holding->bytes),
        day_of(arena, holding->used),
        holding->foreign ? "elsewhere" : "here",
        holding->signers.count ? arena_printf(arena, "%.20s", holding->signers.items[0]) : NULL,
        holding->revoked ? "revoked" : NULL,
    };
    table_add(arena, &listing->table, row);
}

bool cache_action_list(const struct project *project, struct cache_operands operands,
                       struct error *err)
{
    (void)operands;
    static const char *const headings[] = {"kernel", "arch", "key",    ">speed-up", ">size",
                                           "used",   "made", "signer", "note",      NULL};
    struct listing listing = {project->arena, {.headings = headings}, NULL};
    struct json *json = json_new_object();
    if (project->arguments->json)
        listing.elements = json_put(json, "entries", json_new_array());

    bool ok = upkeep_list(project->cache, add_holding, &listing, err);
    if (ok && listing.elements)
        puts(json_print(project->arena, json, true));
    else if (ok)
        table_print(project->arena, &listing.table, stdout);
    json_free(json);
    return ok;
}

bool cache_action_check(const struct project *project, struct cache_operands operands,
                        struct error *err)
{
    (void)operands;
    struct upkeep_findings findings;
    if (!upkeep_check(project->cache, &findings, err))
        return false;
    struct figure figures[] = {
        {"sound_entries", (double)findings.entries},
        {"damaged_records", (double)findings.damaged},
        {"damaged_files", findings.file_was_damaged},
    };
    print_figures(project, figures, COUNT_OF(figures));
    return (!findings.damaged && !findings.file_was_damaged) ||
           error_set(err, "the cache in %s %s", project->config.cache_dir.entries,
                     findings.mended ? "was damaged, and is now mended" : "is damaged");
}

bool cache_action_gc(const struct project *project, struct cache_operands operands,
                     struct error *err)
{
    (void)operands;
    struct upkeep_limits limits = {project->arguments->max_size, project->arguments->max_age};
    struct upkeep_trimming trimming;
    if (!upkeep_trim(project->cache, limits, &trimming, err))
        return false;
    struct figure figures[] = {
        {"removed_entries", (double)trimming.entries},
        {"removed_others", (double)trimming.others},
        {"freed_bytes", trimming.freed_bytes},
        {"kept_bytes", trimming.kept_bytes},
    };
    print_figures(project, figures, COUNT_OF(figures));
    return true;
}
