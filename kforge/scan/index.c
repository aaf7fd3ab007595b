#include "scan/index.h"

#include "base/file.h"
#include "base/hash.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SETTLING_SECONDS = 3, /* the coarsest file systems count in twos */
    LARGEST_INDEX = 1 << 30,
};

static const char format[] = "kforge index 2\n";

/* The change time is what makes this safe: no program can set it back. */
struct record {
    uint64_t inode, device, size, modified, changed;
};

struct index {
    struct arena *arena;
    const char *path;
    time_t now;
    struct record *known, *added;
    size_t known_count, added_count;
    bool *met; /* for each known record */
    size_t met_count;
};

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static struct record record_of(const struct stat *info)
{
    return (struct record){info->st_ino, info->st_dev, (uint64_t)info->st_size,
                           nanoseconds(info->st_mtim), nanoseconds(info->st_ctim)};
}

/* By inode, since the files of a folder have neighbouring ones: their searches then share cache
 * lines, however large the index. */
static int compare_records(const void *a, const void *b)
{
    uint64_t first = ((const struct record *)a)->inode, second = ((const struct record *)b)->inode;
    return first == second ? memcmp(a, b, sizeof(struct record)) : first < second ? -1 : 1;
}

static void take_records(struct index *index, const struct buffer *file)
{
    size_t head = strlen(format) + HASH_DIGITS;
    if (file->length < head || !text_starts(file->data, format))
        return;
    struct hash hash = hash_bytes(file->data + head, file->length - head);
    if (memcmp(hash.hex, file->data + strlen(format), HASH_DIGITS) != 0)
        return;
    index->known_count = (file->length - head) / sizeof *index->known;
    index->known = arena_alloc(index->arena, index->known_count, sizeof *index->known);
    index->met = arena_alloc(index->arena, index->known_count, sizeof *index->met);
    memcpy(index->known, file->data + head, index->known_count * sizeof *index->known);
}

struct index *index_open(struct arena *arena, const char *path, time_t now)
{
    struct index *index = arena_alloc(arena, 1, sizeof *index);
    *index = (struct index){.arena = arena, .path = path, .now = now};
    struct buffer file = {0};
    struct error ignored;
    if (path && file_read(path, LARGEST_INDEX, &file, &ignored))
        take_records(index, &file);
    buffer_free(&file);
    return index;
}

bool index_knows(struct index *index, const struct stat *info)
{
    struct record record = record_of(info);
    const struct record *found =
        index->known_count
            ? bsearch(&record, index->known, index->known_count, sizeof record, compare_records)
            : NULL;
    if (found) {
        index->met_count += !index->met[found - index->known];
        index->met[found - index->known] = true;
    }
    return found != NULL;
}

void index_add(struct index *index, const struct stat *info)
{
    if (info->st_ctim.tv_sec < index->now - SETTLING_SECONDS)
        APPEND(index->arena, index->added, index->added_count, record_of(info));
}

bool index_save(struct index *index, struct error *err)
{
    if (!index->path || (index->added_count == 0 && index->met_count == index->known_count))
        return true;
    for (size_t i = 0; i < index->known_count; i++)
        if (index->met[i])
            APPEND(index->arena, index->added, index->added_count, index->known[i]);

    /* Links can bring one file up twice. */
    struct buffer records = {0}, file = {0};
    if (index->added_count)
        qsort(index->added, index->added_count, sizeof *index->added, compare_records);
    for (size_t i = 0; i < index->added_count; i++)
        if (i == 0 || compare_records(&index->added[i - 1], &index->added[i]) != 0)
            buffer_add(&records, &index->added[i], sizeof *index->added);

    struct hash hash = hash_bytes(buffer_text(&records), records.length);
    buffer_printf(&file, "%s%s", format, hash.hex);
    buffer_add(&file, records.data, records.length);
    bool ok = file_write(index->path, file.data, file.length, err);
    buffer_free(&records);
    buffer_free(&file);
    return ok;
}
