#include "emit/copy.h"

#include "base/embedded.h"
#include "emit/wrap.h"
#include "source/lexer.h"

#include <string.h>

/* A candidate may have begun as a copy of its reference, annotation included. */
static char *without_annotations(struct arena *arena, const char *source)
{
    char *text = arena_strdup(arena, source);
    if (!strstr(text, "@kforge"))
        return text;
    struct tokens tokens = lexer_split(arena, source);
    for (const struct token *token = tokens.items; token < tokens.items + tokens.count; token++) {
        char *at = text + token->offset, *end = at + token->length;
        while (token->kind == TOKEN_COMMENT &&
               (at = memmem(at, (size_t)(end - at), "@kforge", strlen("@kforge"))))
            *at = ' ';
    }
    return text;
}

static char *finish(struct arena *arena, struct buffer *out, struct unit unit)
{
    /* Compilers accept a byte order mark at the start of a file, and nowhere else. */
    const char *text = unit.text + (text_starts(unit.text, "\xef\xbb\xbf") ? 3 : 0);
    wrap_close_heading(out);
    buffer_printf(out, "\n%s\n%s", embedded_text("kforge/emit/parts/quiet.h"),
                  without_annotations(arena, text));
    return buffer_finish(out, arena);
}

char *copy_reference(struct arena *arena, const struct kernel *kernel, struct unit unit)
{
    struct buffer out = {0};
    wrap_open_heading(&out);
    wrap_paragraph(&out, "", "A private copy of the reference of %s, with all that it needs.",
                   kernel->name);
    return finish(arena, &out, unit);
}

static void add_measurements(struct buffer *out, struct arena *arena, const struct winner *winner)
{
    double seconds = winner->verdict.seconds, reference = winner->reference_seconds;
    wrap_paragraph(out, "Time:  ", "%s, %.2f times as fast as the reference (%s)",
                   text_seconds(arena, seconds), reference / seconds,
                   text_seconds(arena, reference));
    wrap_paragraph(out, "Error: ", "%.2g, relative, in the L2 norm", winner->verdict.error);
}

static void add_ideas(struct buffer *out, struct arena *arena, const struct winner *winner)
{
    if (!winner->trail_length)
        return;
    buffer_puts(out, " *\n * Ideas:\n");
    for (size_t i = 0; i < winner->trail_length; i++) {
        const struct step *step = &winner->trail[i];
        struct strings facts = {0};
        if (*step->family)
            strings_add(arena, &facts, step->family);
        if (*step->setting)
            strings_add(arena, &facts, step->setting);
        strings_add(arena, &facts, text_seconds(arena, step->seconds));
        wrap_paragraph(out, arena_printf(arena, "%3zu.", i + 1), "%s (%s)", step->idea,
                       strings_join(arena, facts, "; "));
    }
}

char *copy_winner(struct arena *arena, const struct kernel *kernel, const char *arch, size_t shape,
                  const struct winner *winner, struct unit unit)
{
    const char *values = shape_text(arena, kernel, &kernel->shapes[shape]);
    const char *news = !winner          ? "nothing is cached, so the reference serves"
                       : winner->source ? "the winner"
                                        : "nothing faster than the reference was found";
    struct buffer out = {0};
    wrap_open_heading(&out);
    wrap_paragraph(&out, "", "%s for %s%s%s: %s.", kernel->name, arch, *values ? " at " : "",
                   values, news);
    if (!winner || !winner->source) {
        wrap_close_heading(&out);
        buffer_puts(&out, "typedef int kforge_no_winner; /* C has no empty files */\n");
        return buffer_finish(&out, arena);
    }
    buffer_puts(&out, " *\n");
    add_measurements(&out, arena, winner);
    wrap_paragraph(&out, "Device:", "%s, with %s", winner->device.name, winner->device.toolkit);
    add_ideas(&out, arena, winner);
    return finish(arena, &out, unit);
}
