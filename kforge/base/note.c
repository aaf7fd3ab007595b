#include "base/note.h"

#include "base/footprint.h"
#include "base/text.h"

void note(struct notes notes, enum note_level level, const char *format, ...)
{
    if (level != NOTE_DETAIL)
        footprint_spoil();
    if (!notes.show)
        return;
    struct arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);
    notes.show(notes.context, level, text_printable(arena, text));
    arena_free(arena);
}
