/* stored.h: an entry to test with, and a record of the notes that a test causes. */
#ifndef KFORGE_TESTS_STORED_H
#define KFORGE_TESTS_STORED_H

#include "unit.h"

#include "base/file.h"
#include "base/note.h"
#include "base/reaper.h"
#include "store/entry.h"

#define SAMPLE_SOURCE                                                                              \
    "#define TWICE(x) \\\n\t((x) + (x))\n\nint kf_twice_cpu(float *x, int n)\n{\n"                 \
    "    for (int i = 0; i < n; i++) \r\n        x[i] = TWICE(x[i]); /* 2\xc3\x97 */\n"            \
    "    return 0;\n}\n"

/* Two shapes: the first has a winner, and at the second the reference is unbeaten. */
static inline struct entry sample_entry(struct arena *arena)
{
    struct step *step = arena_alloc(arena, 1, sizeof *step);
    *step = (struct step){1,         "rules",    "instructions", "Add instead of multiplying",
                          "\"why\"", "one\ntwo", "UNROLL=4",     "vaddps",
                          true,      0.00025};
    struct winner *winners = arena_alloc(arena, 2, sizeof *winners);
    winners[1] = (struct winner){
        .verdict = verdict_new(OUTCOME_PASSED),
        .reference_seconds = 0.001,
        .device = {"Sample CPU", "gcc 12", "bubblewrap", 2, 1 << 20, 0, 2e10},
        .judge_version = 1,
    };
    winners[1].verdict.seconds = 0.001;
    winners[0] = winners[1];
    winners[0].source = SAMPLE_SOURCE;
    winners[0].verdict.seconds = 0.000250004321;
    winners[0].verdict.error = 1.5e-7;
    winners[0].trail = step;
    winners[0].trail_length = 1;

    const char *material = "inout x[n]\nshape n=1024\nshape n=3\n";
    return (struct entry){hash_text(material),   "x86-64-v3", "twice", material, "rules",
                          {5, 4, 2, 2, 8, 90.5}, winners,     2};
}

static inline const char *encoded(struct arena *arena, const struct entry *entry)
{
    struct buffer bytes = {0};
    entry_encode(entry, &bytes);
    return buffer_finish(&bytes, arena);
}

static inline const char *new_folder(struct arena *arena)
{
    struct error err;
    const char *folder = reaper_scratch_folder(arena, &err);
    assert_non_null(folder);
    return folder;
}

static inline const char *read_text(struct arena *arena, const char *path)
{
    struct buffer contents = {0};
    struct error err;
    if (!file_read(path, ENTRY_LIMIT, &contents, &err))
        fail_msg("%s", err.message);
    return buffer_finish(&contents, arena);
}

static inline void write_text(const char *path, const char *text)
{
    struct error err;
    assert_true(file_write(path, text, strlen(text), &err));
}

struct heard {
    int warnings;
    char last[1024];
};

static inline void hear(void *context, enum note_level level, const char *text)
{
    struct heard *heard = context;
    heard->warnings += level == NOTE_WARNING;
    snprintf(heard->last, sizeof heard->last, "%s", text);
}

#endif
