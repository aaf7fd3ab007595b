#include "base/jobserver.h"

#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TOKENS = 4096 };

/* One for the process, as its children are. */
static struct {
    int pipe;
    int held;
    char tokens[MOST_TOKENS]; /* make wants the very bytes back */
} jobserver = {.pipe = -1};

/* The options, up to the "--" before make's variables. A backslash protects the next character. */
static struct strings split_options(struct arena *arena, const char *text)
{
    struct strings words = {0};
    while (*text) {
        struct buffer bytes = {0};
        for (; *text && *text != ' '; text++) {
            text += text[0] == '\\' && text[1];
            buffer_putc(&bytes, *text);
        }
        text += *text == ' ';
        const char *word = buffer_finish(&bytes, arena);
        if (text_equal(word, "--"))
            break;
        strings_add(arena, &words, word);
    }
    return words;
}

/* What follows `name` in the last option that starts with it, or NULL. */
static const char *last_value(struct strings words, const char *name)
{
    for (size_t i = words.count; i-- > 0;)
        if (text_starts(words.items[i], name))
            return words.items[i] + strlen(name);
    return NULL;
}

/* Opened anew, since O_NONBLOCK on an inherited descriptor would change it for make too. */
static int open_pipe(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISFIFO(info.st_mode)
               ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
               : -1;
}

/* "3,4". Both must be ends of one pipe, or the numbers have come to mean something else. */
static int open_descriptors(struct arena *arena, const char *pair)
{
    char *rest;
    int reader = (int)strtol(pair, &rest, 10);
    struct stat ends[2];
    if (*rest != ',' || fstat(reader, &ends[0]) != 0 ||
        fstat((int)strtol(rest + 1, NULL, 10), &ends[1]) != 0 || ends[0].st_ino != ends[1].st_ino)
        return -1;
    return open_pipe(arena_printf(arena, "/proc/self/fd/%d", reader));
}

int jobserver_join(const char *makeflags)
{
    struct arena *arena = arena_new();
    struct strings words = split_options(arena, makeflags ? makeflags : "");
    const char *jobs = last_value(words, "-j"), *address = last_value(words, "--jobserver-auth=");
    address = address ? address : last_value(words, "--jobserver-fds="); /* before make 4.2 */

    long most = jobs ? strtol(jobs, NULL, 10) : 0;
    if (address) {
        jobserver.pipe = text_starts(address, "fifo:") ? open_pipe(address + strlen("fifo:"))
                                                       : open_descriptors(arena, address);
        most = jobserver.pipe < 0 ? 1 : most;
    }
    arena_free(arena);
    return most > 0 && most <= INT_MAX ? (int)most : 0;
}

bool jobserver_take(void)
{
    if (jobserver.pipe < 0)
        return true;
    bool taken = jobserver.held < MOST_TOKENS &&
                 read(jobserver.pipe, &jobserver.tokens[jobserver.held], 1) == 1;
    jobserver.held += taken;
    return taken;
}

void jobserver_keep(int count)
{
    for (; jobserver.held > 0 && jobserver.held > count; jobserver.held--)
        file_write_all(jobserver.pipe, &jobserver.tokens[jobserver.held - 1], 1);
}
