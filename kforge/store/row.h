/* row.h: one record of the local database. Pure.
 *
 * LMDB does not notice a changed byte, so a record is a line "HASH TIME" or "HASH TIME foreign" and
 * then the value. HASH covers the name and all that follows HASH. */
#ifndef KFORGE_ROW_H
#define KFORGE_ROW_H

#include "base/arena.h"

#include <stdbool.h>

#define ROW_FOREIGN " foreign"

struct row {
    const char *name, *value;
    long long used; /* when it was last stored or needed, to a day; seconds since 1970 */
    bool foreign;   /* it came from a remote or a bundle */
};

char *row_pack(struct arena *arena, const struct row *row);

/* False if the record does not match its checksum. The row borrows both texts. */
bool row_unpack(const char *name, const char *record, struct row *row);

#endif
