#include "rules/recipe.h"

#include <stdlib.h>
#include <string.h>

enum { HIGHEST_RUNG = 99 };

static const char *comment_text(struct arena *arena, const char *line)
{
    line += strspn(line, " \t");
    return text_starts(line, "//") ? text_trim(arena, line + strlen("//")) : "";
}

/* The header runs from "// @recipe" to an empty comment line or the end of the comment. */
static bool read_header(struct arena *arena, struct recipe *recipe, struct sheet *sheet,
                        struct error *err)
{
    struct strings lines = recipe->lines, header = {0};
    size_t at = 0;
    for (; at < lines.count && !text_equal(comment_text(arena, lines.items[at]), "@recipe"); at++)
        strings_add(arena, &header, "");
    if (at == lines.count)
        return error_at(err, ((struct location){.file = recipe->path, .line = 1}),
                        "a recipe needs a header that starts with a line '// @recipe'");

    recipe->header_start = at;
    strings_add(arena, &header, "");
    for (at++; at < lines.count && *comment_text(arena, lines.items[at]); at++)
        strings_add(arena, &header, lines.items[at]);
    recipe->header_end = at;
    return sheet_parse(arena, recipe->path, header, "operation idea rung arch type when how", sheet,
                       err);
}

static bool read_rung(const struct sheet *sheet, struct recipe *recipe, struct error *err)
{
    struct field field;
    if (!sheet_field(sheet, "rung", NULL, &field, err))
        return false;
    char *end;
    long rung = strtol(field.value, &end, 10);
    if (*end || rung < 1 || rung > HIGHEST_RUNG)
        return error_at(err, field.where, "'%s' is no rung; use a number from 1 to %d", field.value,
                        HIGHEST_RUNG);
    recipe->rung = (int)rung;
    return true;
}

static bool read_types(struct arena *arena, const struct sheet *sheet, struct recipe *recipe,
                       struct error *err)
{
    struct field field;
    if (!sheet_field(sheet, "type", NULL, &field, err))
        return false;
    struct strings listed = text_split(arena, field.value, " \t,"), known = {0};
    for (enum scalar type = 0; type < SCALAR_COUNT; type++) {
        strings_add(arena, &known, scalar_info[type].name);
        recipe->types[type] = strings_has(listed, scalar_info[type].name);
    }
    for (size_t i = 0; i < listed.count; i++)
        if (!field_expect(arena, field, listed.items[i], "type", known, err))
            return false;
    return true;
}

static bool read_claims(struct arena *arena, const struct sheet *sheet, struct recipe *recipe,
                        struct error *err)
{
    struct field field;
    if (!sheet_field(sheet, "arch", NULL, &field, err))
        return false;
    struct strings words = text_split(arena, field.value, " \t,");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        struct claim claim = {.and_later = text_ends(word, "+")};
        const char *name = arena_strndup(arena, word, strlen(word) - claim.and_later);
        if (!arch_parse(arena, name, &claim.arch, err) || claim.arch.gpu != recipe->gpu)
            return error_at(err, field.where, "'%s' is no architecture for this file; use %s", word,
                            recipe->gpu ? "the likes of sm_90, or sm_80+ for that and later ones"
                                        : "the likes of aarch64, or x86-64+ for all its levels");
        APPEND(arena, recipe->claims, recipe->claim_count, claim);
    }
    return true;
}

bool recipe_parse(struct arena *arena, const char *path, const char *text, struct recipe *recipe,
                  struct error *err)
{
    *recipe = (struct recipe){
        .path = path, .gpu = text_ends(path, ".cu"), .lines = sheet_lines(arena, text)};
    struct sheet sheet;
    struct field how;
    if (!read_header(arena, recipe, &sheet, err) || !sheet_prose(arena, &sheet, "how", &how, err))
        return false;
    recipe->how = how.value;
    return sheet_field(&sheet, "operation", NULL, &recipe->operations, err) &&
           sheet_field(&sheet, "idea", NULL, &recipe->idea, err) &&
           sheet_field(&sheet, "when", "1", &recipe->when, err) && read_rung(&sheet, recipe, err) &&
           read_types(arena, &sheet, recipe, err) && read_claims(arena, &sheet, recipe, err);
}

/* Among CPUs, level 0 is aarch64, which is not an earlier x86-64. */
static bool same_line(struct arch a, struct arch b)
{
    return a.gpu == b.gpu && (a.level == 0) == (b.level == 0);
}

bool recipe_claims(const struct recipe *recipe, struct arch arch)
{
    for (size_t i = 0; i < recipe->claim_count; i++) {
        struct claim claim = recipe->claims[i];
        if (same_line(claim.arch, arch) &&
            (claim.and_later ? arch.level >= claim.arch.level : arch.level == claim.arch.level))
            return true;
    }
    return false;
}
