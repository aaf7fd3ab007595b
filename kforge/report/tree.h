/* tree.h: a search's ideas on a page, each under the one that it builds on, with their attempts. */
#ifndef KFORGE_REPORT_TREE_H
#define KFORGE_REPORT_TREE_H

#include "report/html.h"
#include "report/searches.h"

/* `winner` may be NULL. If the search holds it, the way to it is marked. */
void tree_put(struct html *html, const struct recorded *search, const struct winner *winner);

/* The attempt that became the winner; NULL if the search holds none, or `winner` is NULL. */
const struct attempt *tree_find_winner(struct arena *arena, const struct journal *journal,
                                       const struct winner *winner);

/* Why an idea was had and how it was carried out, as the fields of a <dl>. */
void tree_put_step(struct html *html, const struct step *step);

#endif
