#include "model/ideas.h"

#include "base/embedded.h"
#include "model/label.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_IDEA = 4000, LONGEST_REASON = 1000, LONGEST_ANSWER = 200 * 1000 };
enum { SHORTEST_ECHO = 10 };

enum part { PART_IDEA, PART_FAMILY, PART_WHY, PART_SHOWS, PART_COMBINES, PART_COUNT };

static const char *const labels[PART_COUNT] = {"idea", "family", "why", "shows", "combines"};

/* An idea as it was written: each part's pieces. */
struct sketch {
    struct strings parts[PART_COUNT];
};

struct sketches {
    struct sketch *items;
    size_t count;
};

static struct sketch *begin_sketch(struct arena *arena, struct sketches *sketches)
{
    APPEND(arena, sketches->items, sketches->count, (struct sketch){0});
    return &sketches->items[sketches->count - 1];
}

static struct strings unfenced_lines(struct arena *arena, const char *answer, bool keep_code)
{
    struct strings lines = label_lines(arena, answer), prose = {0};
    bool in_code = false;
    for (size_t i = 0; i < lines.count; i++) {
        bool fence = text_starts(lines.items[i] + strspn(lines.items[i], " \t"), "```");
        in_code = in_code != fence;
        if (!fence && (keep_code || !in_code))
            strings_add(arena, &prose, lines.items[i]);
    }
    return prose;
}

static enum part labelled_part(const char *line, const char **value)
{
    enum part part = 0;
    while (part < PART_COUNT && !(*value = label_value(line, labels[part])))
        part++;
    return part;
}

/* "## Idea 1: Tiling" may head an "IDEA:" line, so only a second one after other parts is new. */
static bool begins_another(const struct sketch *sketch, enum part part, bool was_heading)
{
    return sketch->parts[part].count && !(part == PART_IDEA && was_heading);
}

static struct sketches read_labelled(struct arena *arena, struct strings lines)
{
    struct sketches sketches = {0};
    struct sketch *sketch = NULL;
    enum part open = PART_COUNT;
    bool was_heading = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *value;
        enum part part = labelled_part(line, &value);
        if (part < PART_COUNT) {
            bool heading = part == PART_IDEA && (line[0] == '#' || !*value);
            if (!sketch || begins_another(sketch, part, was_heading && !heading))
                sketch = begin_sketch(arena, &sketches);
            strings_add(arena, &sketch->parts[part], value);
            open = part;
            was_heading = heading;
        } else if (sketch && (open == PART_IDEA || (open == PART_WHY && *line))) {
            strings_add(arena, &sketch->parts[open], line);
        } else {
            open = PART_COUNT;
        }
    }
    return sketches;
}

static void read_json_idea(struct arena *arena, const struct json *item, struct sketch *sketch)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        strings_add(arena, &sketch->parts[part], json_copy_string(arena, item, labels[part], ""));
    static const char *const other_keys[] = {NULL, "title", "text", "description"};
    for (size_t i = 0; i < COUNT_OF(other_keys); i++)
        strings_add(arena, &sketch->parts[PART_IDEA],
                    json_copy_string(arena, item, other_keys[i], ""));
}

static struct sketches read_json(struct arena *arena, const char *answer)
{
    struct sketches sketches = {0};
    const char *start = strchr(answer, '['), *end = strrchr(answer, ']');
    struct json *list = start && end > start ? json_parse(start, (size_t)(end + 1 - start)) : NULL;
    for (const struct json *item = json_first(list); item; item = json_next(item))
        read_json_idea(arena, item, begin_sketch(arena, &sketches));
    json_free(list);
    return sketches;
}

/* What follows "1." or "2)" or, with `bullets`, "-" or "*", at the margin. NULL if it is no item.
 */
static const char *item_text(const char *line, bool bullets)
{
    if (bullets)
        return text_starts(line, "- ") || text_starts(line, "* ") ? line + 2 : NULL;
    line += line[0] == ' ' ? 0 : strspn(line, "#* ");
    size_t digits = strspn(line, "0123456789");
    bool marked = digits && (line[digits] == '.' || line[digits] == ')');
    return marked && !isdigit((unsigned char)line[digits + 1]) ? line + digits + 1 : NULL;
}

static struct sketches read_list(struct arena *arena, struct strings lines, bool bullets)
{
    struct sketches sketches = {0};
    struct sketch *sketch = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *item = item_text(lines.items[i], bullets), *value;
        if (item)
            sketch = begin_sketch(arena, &sketches);
        enum part part = labelled_part(lines.items[i], &value);
        if (sketch && part < PART_COUNT)
            strings_add(arena, &sketch->parts[part], value);
        else if (sketch)
            strings_add(arena, &sketch->parts[PART_IDEA], item ? item : lines.items[i]);
    }
    return sketches;
}

static bool has_words(struct sketches sketches)
{
    for (size_t i = 0; i < sketches.count; i++)
        for (size_t j = 0; j < sketches.items[i].parts[PART_IDEA].count; j++)
            if (*sketches.items[i].parts[PART_IDEA].items[j])
                return true;
    return false;
}

static struct sketches read_sketches(struct arena *arena, const char *answer)
{
    struct strings prose = unfenced_lines(arena, answer, false);
    struct sketch whole = {.parts[PART_IDEA] = prose};
    const struct sketches readings[] = {
        read_labelled(arena, prose),
        read_labelled(arena, unfenced_lines(arena, answer, true)), /* it may all stand in a fence */
        read_json(arena, answer),
        read_list(arena, prose, false),
        read_list(arena, prose, true),
    };
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        if (has_words(readings[i]))
            return readings[i];
    struct sketches one = {0};
    *begin_sketch(arena, &one) = whole;
    return one;
}

/* The family whose clue comes first in the text, if any does. */
static bool find_family(struct arena *arena, const char *text, enum family *family)
{
    static const char *const clues[FAMILY_COUNT] = {
        [FAMILY_MEMORY] = "memory cache coalesc tile tiling layout fus",
        [FAMILY_LATENCY] = "latency pipelin prefetch async overlap",
        [FAMILY_PRECISION] = "precision tf32 fp16 bf16",
        [FAMILY_INSTRUCTIONS] = "instruction simd vector tensor intrinsic",
        [FAMILY_OCCUPANCY] = "occupancy parallel thread openmp",
        [FAMILY_CONTROL] = "control branch unroll diverg",
    };
    const char *first = NULL;
    for (enum family each = 0; each < FAMILY_COUNT; each++) {
        struct strings words = text_split(arena, clues[each], " ");
        for (size_t i = 0; i < words.count; i++) {
            const char *at = strcasestr(text, words.items[i]);
            if (at && (!first || at < first)) {
                first = at;
                *family = each;
            }
        }
    }
    return first != NULL;
}

static const char *known_instructions(struct arena *arena, const char *text, struct strings known)
{
    struct strings words = text_split(arena, text, " ,;`()"), kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (strings_has(known, words.items[i]) && !strings_has(kept, words.items[i]))
            strings_add(arena, &kept, words.items[i]);
    return strings_join(arena, kept, " ");
}

static const char *part_text(struct arena *arena, const struct sketch *sketch, enum part part)
{
    return label_tidy(arena, strings_join(arena, sketch->parts[part], " "),
                      part == PART_IDEA ? LONGEST_IDEA : LONGEST_REASON);
}

/* A weak model copies what the prompt's form has after a label: all of it, perhaps with words of
 * its own behind, or its first few words. */
static const char *own_text(struct arena *arena, const struct sketch *sketch,
                            const struct sketch *form, enum part part)
{
    const char *text = part_text(arena, sketch, part), *filler = part_text(arena, form, part);
    const char *start = text + strspn(text, "<[(\"");
    size_t same = 0;
    while (filler[same] &&
           tolower((unsigned char)start[same]) == tolower((unsigned char)filler[same]))
        same++;
    const char *rest = start + same + strspn(start + same, ">])\".:;,- ");
    bool echoed = same >= SHORTEST_ECHO && (!filler[same] || !*rest);
    return echoed ? rest : text;
}

static bool is_new(const struct idea_request *request, const char *text)
{
    for (size_t i = 0; i < request->count; i++)
        if (strcasecmp(request->ideas[i].text, text) == 0)
            return false;
    return true;
}

void ideas_read(struct arena *arena, const char *answer, struct strings instructions,
                struct idea_request *request)
{
    struct sketches sketches = read_sketches(arena, text_shorten(arena, answer, LONGEST_ANSWER));
    const struct sketch *form = read_sketches(arena, embedded_text("rules/prompts/ideas.md")).items;
    for (size_t i = 0; i < sketches.count && request->count < request->wanted; i++) {
        const struct sketch *sketch = &sketches.items[i];
        bool combines = strncasecmp(part_text(arena, sketch, PART_COMBINES), "yes", 3) == 0;
        struct idea idea = {
            .family = FAMILY_INSTRUCTIONS,
            .text = own_text(arena, sketch, form, PART_IDEA),
            .why = own_text(arena, sketch, form, PART_WHY),
            .shows = known_instructions(arena, part_text(arena, sketch, PART_SHOWS), instructions),
            .tag = "",
            .partner = combines ? request->partner : NULL,
        };
        if (!find_family(arena, part_text(arena, sketch, PART_FAMILY), &idea.family))
            find_family(arena, idea.text, &idea.family);
        if (*idea.text && is_new(request, idea.text))
            APPEND(arena, request->ideas, request->count, idea);
    }
}
