#include "store/salvage.h"

#include "store/entry.h"
#include "store/envelope.h"
#include "store/row.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What follows a record is padding, or a header with a zero among its first few bytes. */
enum { LONGEST_TAIL = 8 };

static const char ENTRY_START[] = "\n" ENVELOPE_MAGIC;

struct find {
    struct table_item item;
    struct row row;
};

/* Walks back from the newline that ends a record's first line. NULL if there is no room for one. */
static const char *record_start(const char *file, const char *newline)
{
    const char *at = newline;
    size_t mark = strlen(ROW_FOREIGN);
    if ((size_t)(at - file) >= mark && memcmp(at - mark, ROW_FOREIGN, mark) == 0)
        at -= mark;
    while (at > file && isdigit((unsigned char)at[-1]))
        at--;
    return at - file > HASH_DIGITS ? at - 1 - HASH_DIGITS : NULL;
}

/* A record does not hold its name, but its entry does. */
static bool identify(struct arena *arena, const char *start, size_t length, struct find *find)
{
    struct arena *scratch = arena_new();
    const char *record = arena_strndup(scratch, start, length);
    const char *text = strchr(record, '\n');
    struct entry entry;
    struct error ignored;
    bool sound = text && entry_decode(scratch, text + 1, strlen(text + 1), &entry, &ignored);
    if (sound) {
        find->item = (struct table_item){entry_object_name(arena, entry.key, entry.arch),
                                         arena_strdup(arena, record)};
        sound = row_unpack(find->item.name, find->item.value, &find->row);
    }
    arena_free(scratch);
    return sound;
}

static bool carve(struct arena *arena, const char *start, const char *file_end, struct find *find)
{
    size_t longest = strnlen(start, (size_t)(file_end - start));
    for (size_t length = longest; length > 0 && length + LONGEST_TAIL >= longest; length--)
        if (start[length - 1] == '\n' && identify(arena, start, length, find))
            return true;
    return false;
}

static bool holds_better(const struct row *row, const struct row *other)
{
    struct arena *arena = arena_new();
    struct entry first, second;
    struct error ignored;
    bool better = entry_decode(arena, row->value, strlen(row->value), &first, &ignored) &&
                  entry_decode(arena, other->value, strlen(other->value), &second, &ignored) &&
                  entry_is_better(&first, &second);
    arena_free(arena);
    return better;
}

/* Freed pages still hold the earlier versions of a record. */
static bool supersedes(const struct row *row, const struct row *other)
{
    return row->used != other->used ? row->used > other->used : holds_better(row, other);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct find *)a)->item.name, ((const struct find *)b)->item.name);
}

static struct table_item *keep_latest(struct arena *arena, struct find *finds, size_t find_count,
                                      size_t *count)
{
    struct table_item *items = arena_alloc(arena, find_count + 1, sizeof *items);
    if (find_count)
        qsort(finds, find_count, sizeof *finds, compare_names);
    const struct find *kept = NULL;
    for (size_t i = 0; i < find_count; i++) {
        bool is_new = !kept || compare_names(kept, &finds[i]) != 0;
        *count += is_new;
        if (is_new || supersedes(&finds[i].row, &kept->row))
            kept = &finds[i];
        items[*count - 1] = kept->item;
    }
    return items;
}

static struct table_item *search(struct arena *arena, const char *file, size_t size, size_t *count)
{
    struct find *finds = NULL;
    size_t find_count = 0;
    const char *end = file + size;
    for (const char *at = file;
         (at = memmem(at, (size_t)(end - at), ENTRY_START, strlen(ENTRY_START))); at++) {
        const char *start = record_start(file, at);
        struct find find;
        if (start && carve(arena, start, end, &find))
            APPEND(arena, finds, find_count, find);
    }
    return keep_latest(arena, finds, find_count, count);
}

struct table_item *salvage_entries(struct arena *arena, const char *path, size_t *count)
{
    *count = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat info;
    size_t size = fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (file == MAP_FAILED)
        return NULL;
    struct table_item *items = search(arena, file, size, count);
    munmap(file, size);
    return items;
}
