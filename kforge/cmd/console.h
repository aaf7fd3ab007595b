/* console.h: standard error. A log gets plain lines; a terminal also gets one live line below. */
#ifndef KFORGE_CONSOLE_H
#define KFORGE_CONSOLE_H

#include "base/note.h"

/* Notes below `least` are dropped, and the live line with NOTE_INFO. */
struct console *console_open(struct arena *arena, enum note_level least);
void console_close(struct console *console);

struct notes console_notes(struct console *console);

/* Shows `head`, the time until `deadline` (a host_now time; 0: none) and as much of `tail` as fits.
 * The clock runs on by itself. */
void console_live(struct console *console, const char *head, double deadline, const char *tail);
void console_hide(struct console *console);

#endif
