/* page.h: jobs and their searches as one HTML page, which has no script and loads nothing.
 *
 * It adds no date and no absolute path, so the same results give the same bytes. */
#ifndef KFORGE_PAGE_H
#define KFORGE_PAGE_H

#include "report/searches.h"

/* The jobs have been looked up. `searches` are theirs, in the order of jobs and shapes. */
char *page_write(struct arena *arena, const char *project_name, struct jobs jobs,
                 struct searches searches);

#endif
