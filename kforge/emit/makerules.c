#include "emit/makerules.h"

#include "base/embedded.h"
#include "base/file.h"
#include "emit/buildfile.h"

#include <string.h>

#define RULES OUTPUT_STATE "/rules.mk"

/* Make has no way to write these that suits both a target and an `include`. */
static const char UNSPEAKABLE[] = "%:;=|*?[\\\t\r\n";

/* `path` as a target. In a variable's definition, '$' and '#' need more. */
static const char *escape(struct arena *arena, const char *path, bool defining)
{
    struct buffer out = {0};
    for (; *path; path++) {
        if (*path == '#' && defining)
            buffer_puts(&out, "$(kforge_hash)");
        else if (*path == '$' && defining)
            buffer_puts(&out, "$$");
        else
            buffer_printf(&out, "%s%c", *path == ' ' ? "\\" : "", *path);
    }
    return buffer_finish(&out, arena);
}

static const char *rules_text(struct arena *arena, const char *place, struct strings command)
{
    struct buffer out = {0};
    buffer_printf(&out,
                  "# " OUTPUT_MARK "\n\nkforge_hash := \\#\nkforge_place := %s\nkforge_command :=",
                  escape(arena, place, true));
    for (size_t i = 0; i < command.count; i++)
        buffer_printf(&out, " %s", buildfile_make_word(arena, command.items[i]));
    buffer_printf(&out, "\n\n%s", embedded_text("kforge/emit/parts/rules.mk"));
    return buffer_finish(&out, arena);
}

const char *makerules_write(struct arena *arena, const char *folder, const char *out,
                            struct strings command, struct error *err)
{
    if (!file_make_folders(out, err))
        return NULL;
    const char *way = buildfile_way(arena, folder, out), *place = *way ? way + 1 : ".";
    const char *bad = strpbrk(place, UNSPEAKABLE);
    if (bad) {
        (void)error_usage(err, "make cannot name the folder %s, for its '%c'; set 'out' to another",
                          place, *bad);
        return NULL;
    }
    if (strchr(strings_join(arena, command, " "), '\n')) {
        (void)error_usage(err, "make cannot pass on an option or a path that holds a line break");
        return NULL;
    }
    const char *text = rules_text(arena, place, command);
    return file_update(path_join(arena, out, RULES), text, strlen(text), NULL, err)
               ? escape(arena, path_join(arena, place, RULES), false)
               : NULL;
}
