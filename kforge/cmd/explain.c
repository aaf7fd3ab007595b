/* The record is JSON: {"key": HASH, "parts": [{"label": TEXT, "hash": HASH}]}. */
#include "cmd/explain.h"

#include <string.h>

#define TOPIC "parts-1"

enum { MOST_CHANGES_TOLD = 4 };

/* One record for each checkout, since two of them may share a cache and differ. */
static struct hash record_name(const struct project *project, const struct job *job)
{
    return hash_text(arena_printf(project->arena, "%s\n%s\n%s", project->config.root,
                                  job->kernel->name, job->arch->name));
}

/* With a NULL `hash`, any part with that label. */
static bool had_part(const struct json *parts, const char *label, const char *hash)
{
    for (const struct json *part = json_first(parts); part; part = json_next(part))
        if (text_equal(json_string(part, "label", ""), label) &&
            (!hash || text_equal(json_string(part, "hash", ""), hash)))
            return true;
    return false;
}

static bool has_part(const struct kernel *kernel, const char *label)
{
    for (size_t i = 0; i < kernel->part_count; i++)
        if (text_equal(kernel->parts[i].label, label))
            return true;
    return false;
}

static struct strings list_changes(struct arena *arena, const struct json *old,
                                   const struct kernel *kernel)
{
    struct strings changes = {0};
    for (size_t i = 0; i < kernel->part_count; i++) {
        const struct key_part *part = &kernel->parts[i];
        if (had_part(old, part->label, part->hash.hex))
            continue;
        strings_add(arena, &changes,
                    arena_printf(arena, "%s %s%s%s", part->label,
                                 had_part(old, part->label, NULL) ? "changed" : "is new",
                                 part->file ? " in " : "", part->file ? part->file : ""));
    }
    for (const struct json *part = json_first(old); part; part = json_next(part)) {
        const char *label = json_string(part, "label", "");
        if (!has_part(kernel, label))
            strings_add(arena, &changes, arena_printf(arena, "%s is gone", label));
    }
    return changes;
}

static const char *compare(struct arena *arena, const struct json *record,
                           const struct kernel *kernel)
{
    if (text_equal(json_string(record, "key", ""), kernel->key.hex))
        return "its entry was revoked, or has left the cache";
    struct strings changes = list_changes(arena, json_get(record, "parts"), kernel);
    if (!changes.count)
        return "its code was rearranged";
    if (changes.count <= MOST_CHANGES_TOLD)
        return strings_join(arena, changes, ", ");
    struct strings first = {changes.items, MOST_CHANGES_TOLD};
    return arena_printf(arena, "%s, and %zu more", strings_join(arena, first, ", "),
                        changes.count - first.count);
}

const char *explain_miss(const struct project *project, const struct job *job)
{
    const char *text = project_recall(project, TOPIC, record_name(project, job));
    struct json *record = text ? json_parse(text, strlen(text)) : NULL;
    const char *why = record ? compare(project->arena, record, job->kernel) : "new";
    json_free(record);
    return why;
}

void explain_remember(const struct project *project, const struct job *job)
{
    const struct kernel *kernel = job->kernel;
    struct json *record = json_new_object();
    json_put_string(record, "key", kernel->key.hex);
    struct json *parts = json_put(record, "parts", json_new_array());
    for (size_t i = 0; i < kernel->part_count; i++) {
        struct json *part = json_put(parts, NULL, json_new_object());
        json_put_string(part, "label", kernel->parts[i].label);
        json_put_string(part, "hash", kernel->parts[i].hash.hex);
    }
    project_remember(project, TOPIC, record_name(project, job),
                     json_print(project->arena, record, false));
    json_free(record);
}
