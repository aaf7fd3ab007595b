/* The runner: loads a library and calls it on the judge's buffers, as it is told.
 *
 *     runner GPU CACHE_BYTES
 *
 * It never sees an expected value and makes no verdict. */
#include "runner.h"

#include "filter.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

struct mapping {
    char *address;
    size_t bytes;
};

/* At file scope for the signal handler's sake. */
static struct mapping mappings[PROTOCOL_SETS][PROTOCOL_PARAMS];
static struct request request;

bool runner_complain(struct reply *reply, enum trouble trouble, const char *message)
{
    if (reply->trouble == TROUBLE_NONE) {
        reply->trouble = trouble;
        snprintf(reply->message, sizeof reply->message, "%s", message);
    }
    return false;
}

static void answer(const struct reply *reply)
{
    if (write(PROTOCOL_CHANNEL, reply, sizeof *reply) != sizeof *reply)
        _exit(1);
}

/* Says which buffer a fault was in or near. Any other fault recurs, and ends the process. */
static void explain_fault(int signal, siginfo_t *fault, void *context)
{
    (void)context;
    for (int param = 0; param < PROTOCOL_PARAMS; param++) {
        struct mapping block = mappings[0][param];
        int64_t offset = (int64_t)((uintptr_t)fault->si_addr - (uintptr_t)block.address);
        if (block.address && offset >= -(int64_t)RUNNER_MOAT &&
            offset < (int64_t)(block.bytes + RUNNER_MOAT)) {
            answer(&(struct reply){.serial = request.serial,
                                   .trouble = TROUBLE_ADDRESS,
                                   .param = param,
                                   .offset = offset});
            _exit(1);
        }
    }
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

/* New processes, memory that no limit counts, and changes to files that Landlock cannot see. */
static const struct filter_rule useless_calls[] = {
    {.call = SYS_clone, .mask = CLONE_THREAD, .value = CLONE_THREAD},
    {.call = SYS_clone3},
    {.call = SYS_execve},
    {.call = SYS_execveat},
    {.call = SYS_shmget},
    {.call = SYS_truncate},
    {.call = SYS_fchmod},
    {.call = SYS_fchmodat},
    {.call = SYS_fchown},
    {.call = SYS_fchownat},
    {.call = SYS_utimensat},
    {.call = SYS_setxattr},
    {.call = SYS_lsetxattr},
    {.call = SYS_fsetxattr},
    {.call = SYS_removexattr},
    {.call = SYS_lremovexattr},
    {.call = SYS_fremovexattr},
#ifdef __x86_64__
    {.call = SYS_fork},
    {.call = SYS_vfork},
    {.call = SYS_chmod},
    {.call = SYS_chown},
    {.call = SYS_lchown},
    {.call = SYS_utime},
    {.call = SYS_utimes},
    {.call = SYS_futimesat},
#endif
};

static entry_function *load(struct reply *reply)
{
    /* Where seccomp is missing, bubblewrap holds without it, and Landlock is not chosen. */
    if (request.flag)
        filter_install(useless_calls, sizeof useless_calls / sizeof *useless_calls);
    void *library = dlopen(request.path, RTLD_LAZY);
    void *entry = library ? dlsym(library, PROTOCOL_ENTRY) : NULL;
    if (!entry)
        runner_complain(reply, TROUBLE_OTHER, dlerror());
    return (entry_function *)entry;
}

static void give_back(struct mapping *block)
{
    if (block->address)
        target_unmap(block->address, block->bytes);
    *block = (struct mapping){0};
}

static void vacate(entry_function *own_vacate)
{
    for (int set = 0; set < PROTOCOL_SETS; set++)
        for (int param = 0; param < PROTOCOL_PARAMS; param++)
            give_back(&mappings[set][param]);
    if (own_vacate)
        own_vacate(NULL, NULL);
}

static void borrow(int fd, struct reply *reply)
{
    struct mapping *block = &mappings[request.set][request.param];
    give_back(block);
    *block = (struct mapping){target_map(fd, request.bytes, request.flag), request.bytes};
    if (!block->address)
        runner_complain(reply, TROUBLE_MEMORY, "a buffer could not be mapped");
    close(fd);
}

/* What a program that brings its own entry does around each call, outside the timing. */
static entry_function *before, *after;

static void call(entry_function *entry, struct reply *reply)
{
    struct call call = {.entry = entry};
    memcpy(&call.last, &request.last, sizeof call.last);
    memcpy(call.arguments, request.arguments, sizeof call.arguments);
    for (int set = 0; set < PROTOCOL_SETS; set++)
        for (int i = 0; i < PROTOCOL_PARAMS; i++)
            if (request.blocks[set][i] >= 0)
                call.arguments[set][i] += (uintptr_t)mappings[set][request.blocks[set][i]].address;
    if (before)
        before(call.arguments[0], NULL);
    target_call(request.verb, &call, reply);
    if (after && !reply->trouble)
        after(call.arguments[0], NULL);
}

/* False once the judge has hung up. */
static bool receive(int *fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){&request, sizeof request},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t got;
    while ((got = recvmsg(PROTOCOL_CHANNEL, &message, 0)) < 0 && errno == EINTR) {}
    struct cmsghdr *passed = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (passed)
        memcpy(fd, CMSG_DATA(passed), sizeof *fd);
    return got == sizeof request;
}

void runner_serve(int gpu, size_t cache_bytes, entry_function *own_before, entry_function *entry,
                  entry_function *own_after, entry_function *own_vacate)
{
    before = own_before;
    after = own_after;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = explain_fault, .sa_flags = SA_SIGINFO},
              NULL);
    struct reply reply = {.param = -1};
    target_open(gpu, cache_bytes, &reply);
    answer(&reply);

    for (int fd = -1; receive(&fd); answer(&reply)) {
        reply = (struct reply){.serial = request.serial, .param = -1};
        if (request.verb == VERB_LOAD)
            entry = load(&reply);
        else if (request.verb == VERB_LEND)
            borrow(fd, &reply);
        else if (request.verb == VERB_PREPARE)
            target_prepare(request.threads, &reply);
        else if (request.verb == VERB_REVIEW)
            reply.kept_bytes = target_kept_bytes();
        else if (request.verb == VERB_VACATE)
            vacate(own_vacate);
        else
            call(entry, &reply);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    runner_serve((int)strtol(argv[1], NULL, 10), strtoull(argv[2], NULL, 10), NULL, NULL, NULL,
                 NULL);
    return 0;
}
