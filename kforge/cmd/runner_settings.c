#include "cmd/runner_settings.h"

#include <string.h>

#define RUN_PROGRAM "name a program to run"

enum { MOST_COPIES = 256 };

/* A comma also stands inside arguments, as in --gres=gpu:1,shard:2. */
static bool no_comma(const char *item, const char *rest)
{
    (void)item, (void)rest;
    return false;
}

bool runners_read_prefixes(struct arena *arena, const struct assignment *assignment, void *field,
                           struct error *err)
{
    struct prefixes *prefixes = field;
    *prefixes = (struct prefixes){0};
    if (!*assignment->value)
        return true;

    /* Quotes around the whole, as in a shell script, do not make it one word. */
    struct assignment bare = *assignment;
    bare.value = assignment_text(arena, assignment);
    struct strings words, prefix = {0};
    if (!assignment_check_trusted(assignment, RUN_PROGRAM, err) ||
        !assignment_split(arena, &bare, no_comma, &words, err))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool has_comma = text_ends(word, ",");
        word = arena_strndup(arena, word, strlen(word) - has_comma);
        bool is_path = text_starts(word, "~/") || (!prefix.count && strchr(word, '/'));
        strings_add(arena, &prefix,
                    is_path ? assignment_locate(arena, assignment->base, word) : word);
        if (has_comma || i + 1 == words.count) {
            APPEND(arena, prefixes->items, prefixes->count, prefix);
            prefix = (struct strings){0};
        }
    }
    return prefixes->count || assignment_refuse(assignment, "name a command, such as srun", err);
}

/* A project does not decide how much of the user's cluster to take. */
bool runners_read_copies(struct arena *arena, const struct assignment *assignment, void *field,
                         struct error *err)
{
    return assignment_check_trusted(assignment, "say how many runners to start", err) &&
           assignment_positive(arena, assignment, field, err) &&
           (*(int *)field <= MOST_COPIES || assignment_refuse(assignment, "use at most 256", err));
}

bool runners_read_program(struct arena *arena, const struct assignment *assignment, void *field,
                          struct error *err)
{
    *(const char **)field = assignment_text(arena, assignment);
    return assignment_check_trusted(assignment, RUN_PROGRAM, err);
}

struct fleet *runners_open(struct arena *arena, const struct runner_settings *runners,
                           struct notes notes)
{
    struct strings *commands = NULL;
    size_t count = 0;
    for (size_t i = 0; i < runners->prefixes.count; i++) {
        struct strings command = {0};
        strings_add_all(arena, &command, runners->prefixes.items[i]);
        strings_add(arena, &command, runners->program);
        for (int copy = 0; copy < runners->copies; copy++)
            APPEND(arena, commands, count, command);
    }
    struct fleet_options options = {commands, count, runners->timeout, .notes = notes};
    return count ? fleet_open(&options) : NULL;
}
