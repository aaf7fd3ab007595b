/* progress.h: tells the user how a search is going. */
#ifndef KFORGE_PROGRESS_H
#define KFORGE_PROGRESS_H

#include "cmd/console.h"
#include "model/panel.h"
#include "search/search.h"

struct progress {
    struct console *console;
    const char *label;                      /* "softmax sm_90" */
    double reference_seconds, best_seconds; /* as last told; start them at 0 */
    int round;
    double deadline; /* a host_now time */
    struct usage usage;
};

/* A search's `report`, whose context is a struct progress. */
void progress_report(void *context, const struct search_progress *now);

/* The same, for a panel of models. */
void progress_report_model(void *context, const struct panel_progress *now);

#endif
