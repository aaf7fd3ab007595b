#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_SIZE = 0 }; /* a block for each allocation, so that overruns are seen */
#else
enum { BLOCK_SIZE = 64 * 1024 };
#endif

struct arena_block {
    struct arena_block *previous;
    size_t size, used;
    alignas(max_align_t) char bytes[];
};

struct arena {
    struct arena_block *last;
};

static _Noreturn void out_of_memory(void)
{
    fputs("kforge: error: out of memory\n", stderr);
    _Exit(1);
}

void *must_realloc(void *memory, size_t size)
{
    void *moved = realloc(memory, size ? size : 1);
    if (!moved)
        out_of_memory();
    return moved;
}

struct arena *arena_new(void)
{
    struct arena *arena = must_realloc(NULL, sizeof *arena);
    arena->last = NULL;
    return arena;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    arena_rewind(arena, (struct arena_mark){0});
    free(arena);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();

    struct arena_block *block = arena->last;
    size_t align = alignof(max_align_t);
    size_t start = block ? (block->used + align - 1) / align * align : 0;
    if (!block || start + bytes > block->size) {
        size_t room = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
        block = must_realloc(NULL, sizeof *block + room);
        *block = (struct arena_block){.previous = arena->last, .size = room};
        arena->last = block;
        start = 0;
    }
    block->used = start + bytes;
    return memset(block->bytes + start, 0, bytes);
}

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
{
    /* The capacity is the count rounded up to a power of two, plus the terminating slot. */
    if (count & (count - 1))
        return (void *)items;
    void *grown = arena_alloc(arena, (count ? 2 * count : 1) + 1, size);
    if (count)
        memcpy(grown, items, count * size);
    return grown;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);

    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->last, arena->last ? arena->last->used : 0};
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    while (arena->last != mark.block) {
        struct arena_block *block = arena->last;
        arena->last = block->previous;
        free(block);
    }
    if (arena->last)
        arena->last->used = mark.used;
}
