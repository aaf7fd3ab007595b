/* fuzz.h: what the libFuzzer targets share. Each says what must hold beside not crashing. */
#ifndef KFORGE_TESTS_FUZZ_H
#define KFORGE_TESTS_FUZZ_H

#include "base/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: does not hold: %s\n", __FILE__, __LINE__, #condition);         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* A target defines this. The input has a NUL after its `length` bytes, and may hold others. */
static void fuzz(struct arena *arena, const char *input, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_new();
    fuzz(arena, arena_strndup(arena, (const char *)data, size), size);
    arena_free(arena);
    return 0;
}

/* The empty folder that tools/fuzz.sh makes, for a target whose parser starts from a file. */
static inline const char *fuzz_folder(void)
{
    const char *folder = getenv("FUZZ_FOLDER");
    REQUIRE(folder && folder[0] == '/');
    return folder;
}

static inline void fuzz_write(struct arena *arena, const char *name, const char *bytes,
                              size_t length)
{
    struct error err;
    const char *path = path_join(arena, fuzz_folder(), name);
    remove(path); /* ext4 flushes a file that is renamed over another */
    REQUIRE(file_write(path, bytes, length, &err));
}

/* A refusal of a user's file is a usage error that says where. */
static inline void fuzz_check_refusal(const struct error *err)
{
    if (err->status != STATUS_USAGE || !*err->place)
        error_print(err, "error", stderr);
    REQUIRE(err->status == STATUS_USAGE && *err->place && *err->message);
    REQUIRE(err->caret <= (int)strlen(err->quote));
}

#endif
