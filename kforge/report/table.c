#include "report/table.h"

#include "base/buffer.h"

#include <string.h>

static size_t column_count(const struct table *table)
{
    size_t count = 0;
    while (table->headings[count])
        count++;
    return count;
}

void table_add(struct arena *arena, struct table *table, const char *const *row)
{
    for (size_t i = 0; table->headings[i]; i++)
        strings_add(arena, &table->cells, text_printable(arena, row[i] ? row[i] : ""));
}

static const char *title(const char *heading)
{
    return heading + (heading[0] == '>');
}

/* 0 for an empty column. */
static int column_width(const struct table *table, size_t column)
{
    size_t width = 0, heading = strlen(title(table->headings[column]));
    for (size_t i = column; i < table->cells.count; i += column_count(table))
        if (strlen(table->cells.items[i]) > width)
            width = strlen(table->cells.items[i]);
    return (int)(width && heading > width ? heading : width);
}

static void print_row(const struct table *table, const int *widths, const char *const *row,
                      FILE *stream)
{
    struct buffer line = {0};
    for (size_t i = 0; table->headings[i]; i++)
        if (widths[i])
            buffer_printf(&line, "%*s  ", table->headings[i][0] == '>' ? widths[i] : -widths[i],
                          row == table->headings ? title(row[i]) : row[i]);
    while (line.length && line.data[line.length - 1] == ' ')
        buffer_truncate(&line, line.length - 1);
    fprintf(stream, "%s\n", buffer_text(&line));
    buffer_free(&line);
}

void table_print(struct arena *arena, const struct table *table, FILE *stream)
{
    if (!table->cells.count)
        return;
    size_t columns = column_count(table);
    int *widths = arena_alloc(arena, columns, sizeof *widths);
    for (size_t i = 0; i < columns; i++)
        widths[i] = column_width(table, i);
    print_row(table, widths, table->headings, stream);
    for (size_t i = 0; i < table->cells.count; i += columns)
        print_row(table, widths, table->cells.items + i, stream);
}
