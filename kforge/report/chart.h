/* chart.h: the best time after each round, as inline SVG. With nothing to show, it draws nothing.
 */
#ifndef KFORGE_CHART_H
#define KFORGE_CHART_H

#include "report/html.h"
#include "search/journal.h"
#include "search/result.h"

/* With a dot for each attempt that passed, and each round's count of those that failed. */
void chart_put_search(struct html *html, const struct journal *journal);

/* For a winner without its journal: the time after each idea on its trail. */
void chart_put_trail(struct html *html, const struct winner *winner);

#endif
