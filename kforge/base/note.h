/* note.h: how a module tells the user something that is no failure. */
#ifndef KFORGE_NOTE_H
#define KFORGE_NOTE_H

#include "base/arena.h"

enum note_level {
    NOTE_DETAIL, /* shown with -v */
    NOTE_INFO,   /* hidden by -q */
    NOTE_WARNING,
};

/* The command decides where notes go. A zeroed sink drops them. */
struct notes {
    void (*show)(void *context, enum note_level level, const char *text);
    void *context;
};

void note(struct notes notes, enum note_level level, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
