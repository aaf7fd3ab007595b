#include "report/diff.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* 32 MiB. It also keeps the shorter side, and so every cell, within 16 bits. */
enum { MOST_CELLS = 4096 * 4096 };

struct side {
    struct diff_line *lines;
    size_t count;
};

static struct side split(struct arena *arena, const char *text)
{
    struct side side = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        struct diff_line line = {.text = text,
                                 .length = length - (length && text[length - 1] == '\r'),
                                 .number = side.count + 1};
        APPEND(arena, side.lines, side.count, line);
        text += length + (text[length] == '\n');
    }
    return side;
}

static bool same(struct diff_line a, struct diff_line b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static void add(struct arena *arena, struct diff *diff, struct diff_line line, enum diff_kind kind)
{
    line.kind = kind;
    diff->removed += kind == DIFF_REMOVED;
    diff->added += kind == DIFF_ADDED;
    APPEND(arena, diff->lines, diff->count, line);
}

/* Cell [i][j] is how many lines the sides can share from their i-th and j-th on. */
static const uint16_t *count_shared(struct arena *arena, struct side before, struct side after)
{
    size_t width = after.count + 1;
    uint16_t *cells = arena_alloc(arena, (before.count + 1) * width, sizeof *cells);
    for (size_t i = before.count; i-- > 0;) {
        uint16_t *row = cells + i * width, *below = row + width;
        for (size_t j = after.count; j-- > 0;)
            row[j] = same(before.lines[i], after.lines[j]) ? (uint16_t)(below[j + 1] + 1)
                     : below[j] > row[j + 1]               ? below[j]
                                                           : row[j + 1];
    }
    return cells;
}

static void add_middle(struct arena *arena, struct diff *diff, struct side before,
                       struct side after)
{
    size_t i = 0, j = 0, width = after.count + 1;
    struct arena *scratch = arena_new();
    const uint16_t *cells =
        before.count + 1 <= MOST_CELLS / width ? count_shared(scratch, before, after) : NULL;
    while (cells && i < before.count && j < after.count) {
        if (same(before.lines[i], after.lines[j])) {
            add(arena, diff, after.lines[j++], DIFF_KEPT);
            i++;
        } else if (cells[(i + 1) * width + j] >= cells[i * width + j + 1]) {
            add(arena, diff, before.lines[i++], DIFF_REMOVED);
        } else {
            add(arena, diff, after.lines[j++], DIFF_ADDED);
        }
    }
    arena_free(scratch);
    while (i < before.count)
        add(arena, diff, before.lines[i++], DIFF_REMOVED);
    while (j < after.count)
        add(arena, diff, after.lines[j++], DIFF_ADDED);
}

static struct side without_ends(struct side side, size_t head, size_t tail)
{
    size_t count = side.count - head - tail;
    return (struct side){count ? side.lines + head : NULL, count};
}

struct diff diff_texts(struct arena *arena, const char *from, const char *to)
{
    struct side before = split(arena, from), after = split(arena, to);
    size_t shorter = before.count < after.count ? before.count : after.count, head = 0, tail = 0;
    struct diff diff = {0};
    while (head < shorter && same(before.lines[head], after.lines[head]))
        add(arena, &diff, after.lines[head++], DIFF_KEPT);
    while (head + tail < shorter &&
           same(before.lines[before.count - 1 - tail], after.lines[after.count - 1 - tail]))
        tail++;
    add_middle(arena, &diff, without_ends(before, head, tail), without_ends(after, head, tail));
    for (; tail; tail--)
        add(arena, &diff, after.lines[after.count - tail], DIFF_KEPT);
    return diff;
}
