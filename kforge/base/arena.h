/* arena.h: memory that is freed all at once. Running out of it ends the program. */
#ifndef KFORGE_ARENA_H
#define KFORGE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct arena;

struct arena_mark {
    struct arena_block *block;
    size_t used;
};

struct arena *arena_new(void);
void arena_free(struct arena *arena);

/* Zeroed room for `count` elements, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

char *arena_strdup(struct arena *arena, const char *text);
/* Copies exactly `length` bytes and adds a NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Rewinding frees everything allocated since the mark. */
struct arena_mark arena_mark(const struct arena *arena);
void arena_rewind(struct arena *arena, struct arena_mark mark);

/* Adds a value to an array that has only ever grown this way, from a count of 0. The array may
 * move. The slot after the last element is zero, so a list of pointers is NULL-terminated. */
#define APPEND(arena, items, count, ...)                                                           \
    do {                                                                                           \
        (items) = arena_grow((arena), (items), (count), sizeof(__typeof__(*(items))));             \
        (items)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* realloc that never returns NULL. */
void *must_realloc(void *memory, size_t size) __attribute__((returns_nonnull));

#endif
