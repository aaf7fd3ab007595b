/* html.h: writes a page in which text cannot become markup. */
#ifndef KFORGE_HTML_H
#define KFORGE_HTML_H

#include "base/buffer.h"

struct html {
    struct arena *arena; /* for the pieces */
    struct buffer out;
};

/* `markup` is a literal, and the only way to write a tag: what a %s stands for is escaped, for an
 * element's content or a quoted attribute. It also takes %d, %zu, %% and conversions of doubles. */
void html_put(struct html *html, const char *markup, ...) PRINTF_LIKE(2, 3);

/* A term and its text, for a <dl>. An empty text leaves both out. */
void html_field(struct html *html, const char *term, const char *text);

/* A large figure under its name and above a remark, for a <dl class=tiles>. */
void html_tile(struct html *html, const char *name, const char *figure, const char *remark);

/* Text for a %s: "712 µs", "12.3×", "3 rounds". */
const char *html_seconds(struct html *html, double seconds);
const char *html_speedup(struct html *html, double seconds, double reference_seconds);
const char *html_count(struct html *html, size_t count, const char *noun);

#endif
