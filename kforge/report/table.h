/* table.h: text in columns. */
#ifndef KFORGE_REPORT_TABLE_H
#define KFORGE_REPORT_TABLE_H

#include "base/text.h"

#include <stdio.h>

struct table {
    const char *const *headings; /* NULL-terminated; a leading '>' aligns the column right */
    struct strings cells;        /* row after row */
};

/* Takes a cell for each heading. NULL is an empty one. */
void table_add(struct arena *arena, struct table *table, const char *const *row);

/* Leaves out the columns that are empty. */
void table_print(struct arena *arena, const struct table *table, FILE *stream);

#endif
