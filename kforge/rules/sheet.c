#include "rules/sheet.h"

#include "base/file.h"

#include <ctype.h>
#include <string.h>

struct strings sheet_lines(struct arena *arena, const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (text_starts(text, byte_order_mark))
        text += strlen(byte_order_mark);

    struct strings lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\r\n"), kept = length;
        while (kept && isblank((unsigned char)text[kept - 1]))
            kept--;
        strings_add(arena, &lines, arena_strndup(arena, text, kept));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return lines;
}

bool field_expect(struct arena *arena, struct field field, const char *word, const char *kind,
                  struct strings choices, struct error *err)
{
    if (strings_has(choices, word))
        return true;
    const char *closest = text_closest(word, choices);
    if (closest)
        return error_at(err, field.where, "'%s' is no %s; did you mean '%s'?", word, kind, closest);
    return error_at(err, field.where, "'%s' is no %s; use one of: %s", word, kind,
                    strings_join(arena, choices, ", "));
}

static bool add_field(struct arena *arena, struct sheet *sheet, struct location where,
                      struct strings keys, struct error *err)
{
    const char *key = where.text + strspn(where.text, " \t/");
    if (!*key || *key == '#')
        return true;

    size_t length = strcspn(key, " \t");
    struct field field = {arena_strndup(arena, key, length), key + length, where};
    field.where.column = (int)(key - where.text) + 1;
    if (!field_expect(arena, field, field.key, "key", keys, err))
        return false;

    field.value += strspn(field.value, " \t");
    if (!*field.value)
        return error_at(err, field.where, "'%s' needs a value", field.key);
    field.where.column = (int)(field.value - where.text) + 1;
    APPEND(arena, sheet->fields, sheet->count, field);
    return true;
}

bool sheet_parse(struct arena *arena, const char *path, struct strings lines, const char *keys,
                 struct sheet *sheet, struct error *err)
{
    const char *name = path_name(path);
    *sheet = (struct sheet){.name = arena_strndup(arena, name, strcspn(name, ".")),
                            .where = {.file = path, .line = 1}};
    struct strings allowed = text_split(arena, keys, " ");
    strings_add(arena, &allowed, "format");
    for (size_t i = 0; i < lines.count; i++)
        if (!add_field(arena, sheet, (struct location){path, (int)i + 1, 1, lines.items[i]},
                       allowed, err))
            return false;

    struct field format;
    if (!sheet_field(sheet, "format", NULL, &format, err))
        return false;
    if (!text_equal(format.value, arena_printf(arena, "%d", SHEET_FORMAT)))
        return error_at(err, format.where, "this kforge reads format %d, not '%s'", SHEET_FORMAT,
                        format.value);
    return true;
}

static bool missing(const struct sheet *sheet, const char *key, struct error *err)
{
    return error_at(err, sheet->where, "a line '%s ...' is missing", key);
}

bool sheet_field(const struct sheet *sheet, const char *key, const char *otherwise,
                 struct field *field, struct error *err)
{
    bool found = false;
    *field = (struct field){key, otherwise, sheet->where};
    for (size_t i = 0; i < sheet->count; i++) {
        if (!text_equal(sheet->fields[i].key, key))
            continue;
        if (found)
            return error_at(err, sheet->fields[i].where, "'%s' was given on line %d already", key,
                            field->where.line);
        *field = sheet->fields[i];
        found = true;
    }
    return field->value || missing(sheet, key, err);
}

bool sheet_prose(struct arena *arena, const struct sheet *sheet, const char *key,
                 struct field *field, struct error *err)
{
    struct strings parts = {0};
    for (size_t i = 0; i < sheet->count; i++) {
        if (!text_equal(sheet->fields[i].key, key))
            continue;
        if (!parts.count)
            *field = sheet->fields[i];
        strings_add(arena, &parts, sheet->fields[i].value);
    }
    if (!parts.count)
        return missing(sheet, key, err);
    field->value = strings_join(arena, parts, " ");
    return true;
}

bool sheet_check_names(struct arena *arena, const struct expr *expr, struct strings names,
                       struct error *err)
{
    if (expr->kind == EXPR_NAME)
        return field_expect(arena, (struct field){.where = expr->where}, expr->name,
                            "name that is known here", names, err);
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!sheet_check_names(arena, expr->operands[i], names, err))
            return false;
    return true;
}

const struct expr *field_expr(struct arena *arena, struct field field, struct bindings names,
                              struct error *err)
{
    struct strings known = {0};
    for (size_t i = 0; i < names.count; i++)
        strings_add(arena, &known, names.items[i].name);
    const struct expr *expr = expr_parse(arena, field.value, field.where, err);
    return expr && sheet_check_names(arena, expr, known, err) ? expr : NULL;
}
