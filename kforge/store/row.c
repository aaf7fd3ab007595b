#include "store/row.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static struct hash checksum(const char *name, const char *record)
{
    struct buffer covered = {0};
    buffer_puts(&covered, name);
    buffer_puts(&covered, record + HASH_DIGITS);
    struct hash hash = hash_bytes(covered.data, covered.length);
    buffer_free(&covered);
    return hash;
}

char *row_pack(struct arena *arena, const struct row *row)
{
    char *record = arena_printf(arena, "%*s %lld%s\n%s", HASH_DIGITS, "", row->used,
                                row->foreign ? ROW_FOREIGN : "", row->value);
    memcpy(record, checksum(row->name, record).hex, HASH_DIGITS);
    return record;
}

bool row_unpack(const char *name, const char *record, struct row *row)
{
    const char *newline = strchr(record, '\n');
    if (!newline || newline - record < HASH_DIGITS ||
        !text_starts(record, checksum(name, record).hex))
        return false;
    char *rest;
    long long used = strtoll(record + HASH_DIGITS, &rest, 10);
    *row = (struct row){name, newline + 1, used, text_starts(rest, ROW_FOREIGN)};
    return true;
}
