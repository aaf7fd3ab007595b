#include "rules/advice.h"

#include "rules/sheet.h"

#include <string.h>

/* Lists the names that stand in braces, and gives the text with their measures put in. */
static const char *fill(struct arena *arena, const char *text, const struct measures *measures,
                        struct strings *names)
{
    struct buffer out = {0};
    for (const char *open; (open = strchr(text, '{')) && strchr(open, '}');) {
        const char *name = arena_strndup(arena, open + 1, strcspn(open + 1, "}"));
        strings_add(arena, names, name);
        buffer_add(&out, text, (size_t)(open - text));
        buffer_puts(&out, words_replace(arena, name, measures->texts));
        text = strchr(open, '}') + 1;
    }
    buffer_puts(&out, text);
    return buffer_finish(&out, arena);
}

static bool expect_all(struct arena *arena, struct field field, struct strings words,
                       const char *kind, struct strings choices, struct error *err)
{
    for (size_t i = 0; i < words.count; i++)
        if (!field_expect(arena, field, words.items[i], kind, choices, err))
            return false;
    return true;
}

static bool read_target(struct arena *arena, const struct sheet *sheet, struct advice *advice,
                        struct error *err)
{
    struct field target, shows;
    if (!sheet_field(sheet, "target", NULL, &target, err) ||
        !field_expect(arena, target, target.value, "target", text_split(arena, "gpu cpu", " "),
                      err) ||
        !sheet_field(sheet, "shows", "", &shows, err))
        return false;

    struct strings instructions = text_split(arena, shows.value, " \t,");
    advice->gpu = text_equal(target.value, "gpu");
    advice->shows = strings_join(arena, instructions, " ");
    return expect_all(arena, shows, instructions, "notable instruction",
                      measures_instructions(arena, advice->gpu), err);
}

static bool read_family(struct arena *arena, const struct sheet *sheet, struct advice *advice,
                        struct error *err)
{
    struct strings families = {0};
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        strings_add(arena, &families, family_name(family));
    struct field field;
    return sheet_field(sheet, "family", NULL, &field, err) &&
           field_expect(arena, field, field.value, "family", families, err) &&
           family_parse(field.value, &advice->family);
}

static bool read_reason(struct arena *arena, const struct sheet *sheet, struct advice *advice,
                        struct error *err)
{
    struct field when, why;
    if (!sheet_field(sheet, "when", "1", &when, err) ||
        !sheet_prose(arena, sheet, "why", &why, err))
        return false;

    struct measures measures = {0};
    measures_add_device(arena, &measures, (struct arch){.gpu = advice->gpu}, &(struct device){0});
    measures_add_verdict(arena, &measures, advice->gpu, &(struct verdict){0});
    struct strings known = {0}, used = {0};
    for (size_t i = 0; i < measures.texts.count; i++)
        strings_add(arena, &known, measures.texts.items[i].word);
    fill(arena, why.value, &measures, &used);

    advice->why = why.value;
    advice->when = field_expr(arena, when, measures.values, err);
    return advice->when && expect_all(arena, why, used, "measure", known, err);
}

bool advice_parse(struct arena *arena, const char *path, const char *text, struct advice *advice,
                  struct error *err)
{
    struct sheet sheet;
    struct field what;
    if (!sheet_parse(arena, path, sheet_lines(arena, text), "target family text when why shows",
                     &sheet, err) ||
        !sheet_prose(arena, &sheet, "text", &what, err))
        return false;
    *advice = (struct advice){.name = sheet.name, .text = what.value};
    return read_target(arena, &sheet, advice, err) && read_family(arena, &sheet, advice, err) &&
           read_reason(arena, &sheet, advice, err);
}

struct idea advice_give(struct arena *arena, const struct advice *advice,
                        const struct measures *measures, const char *tag)
{
    return (struct idea){.family = advice->family,
                         .text = advice->text,
                         .why = fill(arena, advice->why, measures, &(struct strings){0}),
                         .shows = advice->shows,
                         .tag = tag};
}
