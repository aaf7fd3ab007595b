/* listing.h: source code on a page, coloured and folded under a title. */
#ifndef KFORGE_LISTING_H
#define KFORGE_LISTING_H

#include "report/html.h"

void listing_put(struct html *html, const char *title, const char *source);

/* The changed lines, with a few around them. */
void listing_put_diff(struct html *html, const char *title, const char *from, const char *to);

#endif
