#include "base/process.h"

#include "base/file.h"
#include "base/footprint.h"
#include "base/host.h"
#include "base/jobserver.h"
#include "base/reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, DEFAULT_OUTPUT_LIMIT = 1 << 20, CLOSE_ON_EXEC = 1 << 2 };

struct child {
    pid_t pid;
    int pipes[STREAMS]; /* -1 once closed */
    struct buffer streams[STREAMS];
    size_t output_limit;
    double deadline;
};

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Puts fds[i] on descriptor i, and lets no other descriptor survive exec. */
static bool arrange_descriptors(int *fds, int count)
{
    for (int i = 0; i < count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, count);
    for (int i = 0; i < count; i++)
        if (dup2(fds[i], i) < 0)
            return false;
    if (syscall(SYS_close_range, count, ~0U, CLOSE_ON_EXEC) != 0)
        for (int fd = count; fd < 4096; fd++)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    return true;
}

/* The child's side of the fork. A failure sends errno to `report`. */
static _Noreturn void become(const struct process *process, const char *program, int *fds,
                             int report)
{
    setsid();
    reaper_watch(getpid());
    signal(SIGPIPE, SIG_DFL);
    report = fcntl(report, F_DUPFD_CLOEXEC, PROCESS_CHANNEL + 1);

    if (arrange_descriptors(fds, PROCESS_CHANNEL + (process->channel > 0)) &&
        (!process->folder || chdir(process->folder) == 0) &&
        (!process->prepare || process->prepare(process->context)))
        execve(program, (char *const *)process->argv,
               process->environment ? (char *const *)process->environment : environ);

    int cause = errno;
    file_write_all(report, &cause, sizeof cause);
    _exit(127);
}

/* An anonymous file rather than a pipe, so that feeding the child can never block. */
static int open_input(const char *text)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd >= 0 && text && (!file_write_all(fd, text, strlen(text)) || lseek(fd, 0, SEEK_SET) != 0))
        close_if_open(&fd);
    return fd;
}

/* Returns 0, or the errno of what kept the program from starting. */
static int spawn(struct child *child, const struct process *process, const char *program)
{
    footprint_spoil();
    int output[2] = {-1, -1}, errors[2] = {-1, -1}, report[2] = {-1, -1};
    int input = open_input(process->input);
    bool ready = input >= 0 && pipe2(output, O_CLOEXEC) == 0 && pipe2(report, O_CLOEXEC) == 0 &&
                 (!process->separate_errors || pipe2(errors, O_CLOEXEC) == 0);

    child->pid = ready ? fork() : -1;
    if (child->pid == 0) {
        int fds[] = {input, output[1], errors[1] >= 0 ? errors[1] : output[1], process->channel};
        become(process, program, fds, report[1]);
    }
    int cause = child->pid < 0 ? errno : 0;

    close_if_open(&input);
    close_if_open(&output[1]);
    close_if_open(&errors[1]);
    close_if_open(&report[1]);
    while (child->pid > 0 && read(report[0], &cause, sizeof cause) < 0 && errno == EINTR) {}
    close_if_open(&report[0]);
    child->pipes[0] = output[0];
    child->pipes[1] = errors[0];
    return cause;
}

struct child *child_start(const struct process *process, struct error *err)
{
    if (!reaper_start(err))
        return NULL;
    struct child *child = must_realloc(NULL, sizeof *child);
    *child = (struct child){
        .pid = -1,
        .pipes = {-1, -1},
        .output_limit = process->output_limit ? process->output_limit : DEFAULT_OUTPUT_LIMIT,
        .deadline = process->timeout > 0 ? host_now() + process->timeout : INFINITY,
    };

    struct arena *arena = arena_new();
    const char *program = path_find_program(arena, process->argv[0]);
    if (program && program[0] != '/')
        program = path_real(arena, program);
    int cause = program ? spawn(child, process, program) : ENOENT;
    arena_free(arena);
    if (cause == 0)
        return child;

    struct process_result unused;
    child_finish(child, 0, &unused);
    process_result_free(&unused);
    (void)error_set(err, "cannot run %s: %s", process->argv[0], strerror(cause));
    return NULL;
}

static void read_stream(struct child *child, int stream)
{
    char chunk[16 * 1024];
    ssize_t got = read(child->pipes[stream], chunk, sizeof chunk);
    size_t room = child->output_limit - child->streams[stream].length;
    if (got > 0)
        buffer_add(&child->streams[stream], chunk, (size_t)got < room ? (size_t)got : room);
    else if (got == 0 || errno != EINTR)
        close_if_open(&child->pipes[stream]);
}

/* Waits up to `milliseconds` and reads what the children wrote. Returns whether `fd`, which may be
 * -1, can be read. Slots of `children` may be NULL. */
static bool pump(struct child *const *children, size_t count, int fd, int milliseconds)
{
    size_t watched = count * STREAMS;
    struct pollfd *polls = must_realloc(NULL, (watched + 1) * sizeof *polls);
    for (size_t i = 0; i < watched; i++) {
        const struct child *child = children[i / STREAMS];
        polls[i] = (struct pollfd){child ? child->pipes[i % STREAMS] : -1, POLLIN, 0};
    }
    polls[watched] = (struct pollfd){fd, POLLIN, 0};

    poll(polls, watched + 1, milliseconds);
    for (size_t i = 0; i < watched; i++)
        if (polls[i].revents && children[i / STREAMS])
            read_stream(children[i / STREAMS], (int)(i % STREAMS));
    bool readable = polls[watched].revents != 0;
    free(polls);
    return readable;
}

/* Leaves the child unreaped, so that its group id cannot be reused before the group is killed. */
static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool has_output_open(const struct child *child)
{
    return child->pipes[0] >= 0 || child->pipes[1] >= 0;
}

/* A child's end closes its pipes and so wakes poll; after that it is a matter of moments. */
static int patience(const struct child *child)
{
    return has_output_open(child) ? 50 : 1;
}

bool child_await(struct child *child, int fd, double deadline)
{
    while (!pump(&child, 1, fd, 50))
        if (host_now() > deadline)
            return false;
    return true;
}

void child_signal(const struct child *child, int signal)
{
    kill(-child->pid, signal);
}

static void kill_and_reap(struct child *child, double grace, struct process_result *result)
{
    double deadline = host_now() + grace;
    while (!has_ended(child) && host_now() < deadline)
        pump(&child, 1, -1, patience(child));
    bool ended = has_ended(child);
    child_signal(child, SIGKILL);

    /* The pipes close when the last of the group is gone. */
    for (deadline = host_now() + 5; has_output_open(child) && host_now() < deadline;)
        pump(&child, 1, -1, patience(child));

    int status = 0;
    reaper_forget(child->pid);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {}
    result->end = !ended              ? PROCESS_TIMED_OUT
                  : WIFEXITED(status) ? PROCESS_EXITED
                                      : PROCESS_SIGNALED;
    result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

void child_finish(struct child *child, double grace, struct process_result *result)
{
    *result = (struct process_result){0};
    if (child->pid > 0)
        kill_and_reap(child, grace, result);
    close_if_open(&child->pipes[0]);
    close_if_open(&child->pipes[1]);
    result->output = child->streams[0];
    result->errors = child->streams[1];
    free(child);
}

size_t child_find_due(struct child *const *children, size_t count)
{
    int wait = 50;
    for (size_t i = 0; i < count; i++)
        if (children[i] && patience(children[i]) < wait)
            wait = patience(children[i]);
    pump(children, count, -1, wait);

    for (size_t i = 0; i < count; i++)
        if (children[i] && (has_ended(children[i]) || host_now() > children[i]->deadline))
            return i;
    return count;
}

/* Waits a moment, then finishes a child that is done. Returns whether there was one. */
static bool collect(struct child **children, size_t count, struct process_result *results)
{
    size_t due = child_find_due(children, count);
    if (due == count)
        return false;
    child_finish(children[due], 0, &results[due]);
    children[due] = NULL;
    return true;
}

bool process_run_all(const struct process *processes, size_t count, int jobs,
                     struct process_result *results, struct error *err)
{
    struct arena *arena = arena_new();
    struct child **children = arena_alloc(arena, count, sizeof(struct child *));
    for (size_t i = 0; i < count; i++)
        results[i] = (struct process_result){0};

    bool ok = true;
    size_t next = 0;
    for (int running = 0; running > 0 || (ok && next < count);) {
        if (next < count && !processes[next].argv) {
            next++;
        } else if (ok && next < count && (!running || (running < jobs && jobserver_take()))) {
            children[next] = child_start(&processes[next], err);
            ok = children[next++] != NULL;
            running += ok;
        } else {
            running -= collect(children, next, results);
        }
        jobserver_keep(running - 1);
    }
    arena_free(arena);
    return ok;
}

bool process_run(const struct process *process, struct process_result *result, struct error *err)
{
    return process_run_all(process, 1, 1, result, err);
}

bool process_succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}

char *process_describe(struct arena *arena, const struct process_result *result)
{
    if (result->end == PROCESS_TIMED_OUT)
        return arena_strdup(arena, "timed out");
    if (result->end == PROCESS_EXITED)
        return arena_printf(arena, "exited with status %d", result->code);
    return arena_printf(arena, "was killed by signal %d (%s)", result->code,
                        strsignal(result->code));
}

void process_result_free(struct process_result *result)
{
    buffer_free(&result->output);
    buffer_free(&result->errors);
}
