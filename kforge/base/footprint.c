#include "base/footprint.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* Linux dates a change by a clock that ticks every 10 ms at most. The coarsest file systems count
 * in two seconds. */
static const double FINE_SETTLING = 0.1, COARSE_SETTLING = 3;

/* The change time is what makes this safe: no program can set it back. */
struct finding {
    int64_t failure, mode, owner, group, device, inode, size, modified[2], changed[2];
    char real[HASH_DIGITS];
};

struct observation {
    const char *question;
    struct finding answer;
};

static struct {
    struct arena *arena; /* NULL: nothing is recorded */
    bool paused;
    struct observation *items;
    size_t count;
} record;

static struct finding follow_links(const char *path)
{
    char real[PATH_MAX];
    struct finding answer = {.failure = realpath(path, real) ? 0 : errno};
    if (!answer.failure)
        memcpy(answer.real, hash_text(real).hex, sizeof answer.real);
    return answer;
}

/* A network file system would answer a plain stat from its cache. */
static struct finding look_at(const char *path, bool listed)
{
    struct statx info;
    if (statx(AT_FDCWD, path, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &info) != 0)
        return (struct finding){.failure = errno};
    struct finding answer = {.mode = info.stx_mode,
                             .owner = info.stx_uid,
                             .group = info.stx_gid,
                             .device = (int64_t)info.stx_dev_major << 32 | info.stx_dev_minor,
                             .inode = (int64_t)info.stx_ino};
    if (S_ISDIR(info.stx_mode) && !listed)
        return answer;
    answer.size = (int64_t)info.stx_size;
    answer.modified[0] = info.stx_mtime.tv_sec;
    answer.modified[1] = info.stx_mtime.tv_nsec;
    answer.changed[0] = info.stx_ctime.tv_sec;
    answer.changed[1] = info.stx_ctime.tv_nsec;
    return answer;
}

static struct finding answer_to(const char *question)
{
    const char *path = question + (*question != '\0');
    return *question == FOOTPRINT_LINKS ? follow_links(path)
                                        : look_at(path, *question == FOOTPRINT_LISTING);
}

static bool is_dependable(const struct finding *answer, struct timespec now)
{
    if (answer->failure)
        return answer->failure == ENOENT || answer->failure == ENOTDIR || answer->failure == EACCES;
    if (answer->mode && !S_ISREG(answer->mode) && !S_ISDIR(answer->mode))
        return false;
    double age = (double)(now.tv_sec - answer->changed[0]) +
                 (double)(now.tv_nsec - answer->changed[1]) * 1e-9;
    return age > (answer->changed[1] ? FINE_SETTLING : COARSE_SETTLING);
}

static void forget(void)
{
    arena_free(record.arena);
    memset(&record, 0, sizeof record);
}

void footprint_start(void)
{
    forget();
    record.arena = arena_new();
}

void footprint_ask(enum footprint_kind kind, const char *path)
{
    /* These tell of cores and memory, which bear only on how work is shared out. */
    if (!record.arena || record.paused || text_starts(path, "/proc/") || text_starts(path, "/sys/"))
        return;
    int cause = errno;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *question = arena_printf(record.arena, "%c%s", kind, path);
    struct observation observation = {question, answer_to(question)};
    if (is_dependable(&observation.answer, now))
        APPEND(record.arena, record.items, record.count, observation);
    else
        forget();
    errno = cause;
}

void footprint_spoil(void)
{
    if (record.arena && !record.paused)
        forget();
}

void footprint_pause(void)
{
    record.paused = true;
}

void footprint_resume(void)
{
    record.paused = false;
}

static int compare_observations(const void *a, const void *b)
{
    return strcmp(((const struct observation *)a)->question,
                  ((const struct observation *)b)->question);
}

static void add_observation(struct buffer *all, const struct observation *observation)
{
    buffer_add(all, observation->question, strlen(observation->question) + 1);
    buffer_add(all, &observation->answer, sizeof observation->answer);
}

static struct hash digest(struct buffer *all)
{
    struct hash hash = hash_bytes(buffer_text(all), all->length);
    buffer_free(all);
    return hash;
}

bool footprint_finish(struct arena *arena, struct footprint *footprint)
{
    *footprint = (struct footprint){0};
    if (record.count)
        qsort(record.items, record.count, sizeof *record.items, compare_observations);
    struct buffer all = {0};
    bool steady = record.arena != NULL;
    for (size_t i = 0; i < record.count; i++) {
        const struct observation *at = &record.items[i];
        if (i && text_equal(at->question, at[-1].question)) {
            steady &= memcmp(&at->answer, &at[-1].answer, sizeof at->answer) == 0;
            continue;
        }
        strings_add(arena, &footprint->questions, arena_strdup(arena, at->question));
        add_observation(&all, at);
    }
    footprint->answers = digest(&all);
    forget();
    return steady;
}

struct hash footprint_ask_again(struct strings questions)
{
    struct buffer all = {0};
    for (size_t i = 0; i < questions.count; i++)
        add_observation(&all,
                        &(struct observation){questions.items[i], answer_to(questions.items[i])});
    return digest(&all);
}
