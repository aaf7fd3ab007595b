#include "store/counters.h"

#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define FILE_NAME "counters-1"

const char *const counter_names[COUNTER_COUNT] = {
    [COUNTER_LOCAL_HITS] = "local_hits", [COUNTER_REMOTE_HITS] = "remote_hits",
    [COUNTER_MISSES] = "misses",         [COUNTER_REFUSALS] = "refusals",
    [COUNTER_DENIALS] = "denials",       [COUNTER_ERRORS] = "errors",
    [COUNTER_PUSHES] = "pushes",
};

static struct counters read_from(struct arena *arena, int fd)
{
    char text[4096] = {0};
    struct counters counters = {0};
    if (pread(fd, text, sizeof text - 1, 0) < 0)
        return counters;
    struct strings words = text_split(arena, text, " \r\n");
    for (size_t i = 0; i + 1 < words.count; i++) {
        long long number = strtoll(words.items[i + 1], NULL, 10);
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            if (text_equal(words.items[i], counter_names[counter]) && number > 0 &&
                number < LLONG_MAX / 2)
                counters.of[counter] = number;
    }
    return counters;
}

struct counters counters_read(const char *folder)
{
    struct arena *arena = arena_new();
    struct counters counters = {0};
    int fd = open(path_join(arena, folder, FILE_NAME), O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        flock(fd, LOCK_SH);
        counters = read_from(arena, fd);
        close(fd);
    }
    arena_free(arena);
    return counters;
}

void counters_add(const char *folder, struct counters more)
{
    if (memcmp(&more, &(struct counters){0}, sizeof more) == 0)
        return;
    struct arena *arena = arena_new();
    struct error ignored;
    int fd = file_lock(path_join(arena, folder, FILE_NAME), true, &ignored);
    if (fd >= 0) {
        struct counters before = read_from(arena, fd);
        struct buffer text = {0};
        for (int i = 0; i < COUNTER_COUNT; i++)
            buffer_printf(&text, "%s %lld\n", counter_names[i], before.of[i] + more.of[i]);
        if (file_write_all(fd, text.data, text.length))
            (void)!ftruncate(fd, (off_t)text.length);
        buffer_free(&text);
        close(fd);
    }
    arena_free(arena);
}
