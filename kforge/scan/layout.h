/* layout.h: a slice as source text. Pure. */
#ifndef KFORGE_LAYOUT_H
#define KFORGE_LAYOUT_H

#include "scan/slice.h"

/* Keeps the lines and spacing of the files, but no comment. */
void layout_print(struct buffer *out, const struct slice *slice);

#endif
