#include "base/reaper.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_GROUPS = 4096 };

/* One for the process, as its children are. */
static struct {
    int channel;
    char scratch[PATH_MAX];
} reaper = {.channel = -1};

static void close_from(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) != 0)
        for (int fd = first; fd < MOST_GROUPS; fd++)
            close(fd);
}

/* Reads group ids until kforge is gone: positive to watch one, negative to forget it. */
static _Noreturn void watch(int channel)
{
    setsid();
    dup2(channel, STDIN_FILENO);
    close_from(STDOUT_FILENO);

    pid_t groups[MOST_GROUPS] = {0}, message;
    while (recv(STDIN_FILENO, &message, sizeof message, MSG_WAITALL) == sizeof message) {
        pid_t wanted = message > 0 ? 0 : -message;
        size_t slot = 0;
        while (slot < MOST_GROUPS && groups[slot] != wanted)
            slot++;
        if (slot < MOST_GROUPS)
            groups[slot] = message > 0 ? message : 0;
    }
    for (size_t slot = 0; slot < MOST_GROUPS; slot++)
        if (groups[slot])
            kill(-groups[slot], SIGKILL);

    /* A compiler that is just dying may still add a file. */
    for (int tries = 0; tries < 20 && file_exists(reaper.scratch); tries++) {
        usleep(tries ? 50000 : 0);
        file_remove_tree(reaper.scratch);
    }
    _exit(0);
}

static bool make_scratch_root(struct error *err)
{
    const char *base = getenv("TMPDIR");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/kforge-XXXXXX", base && *base ? base : "/tmp");
    if (!mkdtemp(pattern) || !realpath(pattern, reaper.scratch))
        return error_set(err, "cannot make a scratch folder like %s: %s; set TMPDIR", pattern,
                         strerror(errno));
    return true;
}

static void remove_scratch_root(void)
{
    file_remove_tree(reaper.scratch);
}

bool reaper_start(struct error *err)
{
    if (reaper.channel >= 0)
        return true;
    if (!make_scratch_root(err))
        return false;
    atexit(remove_scratch_root);

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, "cannot make a socket pair: %s", strerror(errno));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[1]);
        watch(ends[0]);
    }
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return error_set(err, "cannot start a process: %s", strerror(errno));
    }
    reaper.channel = ends[1];
    return true;
}

void reaper_watch(pid_t group)
{
    send(reaper.channel, &group, sizeof group, MSG_NOSIGNAL);
}

void reaper_forget(pid_t group)
{
    reaper_watch(-group);
}

char *reaper_scratch_folder(struct arena *arena, struct error *err)
{
    if (!reaper_start(err))
        return NULL;
    char *path = path_join(arena, reaper.scratch, "XXXXXX");
    if (!mkdtemp(path)) {
        (void)error_set(err, "cannot make a folder in %s: %s", reaper.scratch, strerror(errno));
        return NULL;
    }
    return path;
}
