#include "trial/runner.h"

#include "base/file.h"
#include "base/host.h"
#include "base/reaper.h"
#include "trial/check.h"
#include "trial/thunk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { START_SECONDS = 120, TOOL_START_SECONDS = 30, SHOWN_OUTPUT = 3000 };

/* What a runner needs for itself: the driver's share, or a stack and a heap for each thread. */
static const size_t GPU_OVERHEAD = (size_t)8 << 30, THREAD_OVERHEAD = (size_t)64 << 20;

enum hearing { HEARD, HEARD_NOTHING, HEARD_HANG_UP, HEARD_NONSENSE };

static bool is_candidate(const struct runner *runner)
{
    return runner->program->kind == PROGRAM_CANDIDATE;
}

static int set_count(const struct call *call)
{
    return call->verb == VERB_TOGETHER ? PROTOCOL_SETS : 1;
}

static struct strings command_for(const struct runner *runner, struct arena *arena)
{
    const struct target *target = runner->target;
    struct strings argv = {0};
    strings_add_all(arena, &argv, runner->tool);
    if (runner->program->host.count)
        strings_add_all(arena, &argv, runner->program->host);
    else
        strings_add(arena, &argv, target->runner);
    strings_add(arena, &argv, arena_printf(arena, "%d", target->gpu));
    strings_add(arena, &argv, arena_printf(arena, "%zu", target->machine->cache_bytes));
    return argv;
}

static struct cell cell_for(const struct runner *runner, struct arena *arena, const char *folder)
{
    const struct target *target = runner->target;
    struct cell cell = {.writable = folder, .gpu = target->gpu >= 0};
    strings_add(arena, &cell.readable, path_folder(arena, target->runner));
    strings_add(arena, &cell.readable, target->workshop->shelf);
    size_t threads = THREAD_OVERHEAD * (size_t)target->machine->units;
    cell.private_bytes = runner->memory + (cell.gpu ? GPU_OVERHEAD : threads);
    /* Shared mappings are not private bytes. Moats and unused heaps take addresses too. */
    size_t moats = 4 * THREAD_OVERHEAD * runner->program->kernel->param_count;
    cell.address_bytes = cell.gpu ? 0 : 2 * runner->memory + 16 * threads + moats;
    return cell;
}

/* The user's own code gets our environment, and threads as a candidate would. PyTorch on a GPU has
 * no use for those, and binding would put every such process on the first core. */
static const char *const *trusted_environment(const struct runner *runner, struct arena *arena)
{
    if (runner->program->host.count && runner->target->gpu >= 0)
        return (const char *const *)environ;
    struct strings environment = jail_thread_variables(arena);
    for (char **variable = environ; *variable; variable++)
        if (!text_starts(*variable, "OMP_") && !text_starts(*variable, "GOMP_"))
            strings_add(arena, &environment, *variable);
    return environment.items;
}

bool runner_start(struct runner *runner, struct error *err)
{
    int ends[2];
    if (runner->child)
        return true;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, "cannot make a socket pair: %s", strerror(errno));

    struct arena *arena = arena_new();
    const char *folder = reaper_scratch_folder(arena, err);
    if (folder) {
        struct strings argv = command_for(runner, arena);
        struct process process = {.argv = argv.items,
                                  .folder = folder,
                                  .environment = trusted_environment(runner, arena)};
        if (is_candidate(runner))
            process = jail_process(arena, &runner->target->workshop->jail,
                                   cell_for(runner, arena, folder), argv);
        process.channel = ends[1];
        runner->child = child_start(&process, err);
    }
    arena_free(arena);
    close(ends[1]);
    if (!runner->child)
        close(ends[0]);
    runner->channel = ends[0];
    return runner->child != NULL;
}

static void finish(struct runner *runner, double grace, struct process_result *result)
{
    *result = (struct process_result){0};
    if (!runner->child)
        return;
    close(runner->channel);
    if (grace > 0)
        child_signal(runner->child, SIGCONT);
    child_finish(runner->child, grace, result);
    *runner = (struct runner){.target = runner->target,
                              .program = runner->program,
                              .memory = runner->memory,
                              .tool = runner->tool};
}

void runner_dismiss(const struct runner *runner)
{
    if (runner->child)
        child_signal(runner->child, SIGKILL);
}

void runner_stop(struct runner *runner)
{
    struct process_result result;
    finish(runner, 0, &result);
    process_result_free(&result);
}

const char *runner_retire(struct runner *runner, struct arena *arena, double grace)
{
    struct process_result result;
    finish(runner, grace, &result);
    const char *output = buffer_finish(&result.output, arena);
    process_result_free(&result);
    return output;
}

/* Ends a process that has hung up, and says how it ended and what it printed. */
static const char *describe_end(struct runner *runner, struct arena *arena)
{
    struct process_result result;
    finish(runner, 2, &result);
    /* Bubblewrap reports a signal as a shell does. */
    if (result.end == PROCESS_EXITED && result.code > 128 && result.code < 128 + NSIG) {
        result.end = PROCESS_SIGNALED;
        result.code -= 128;
    }
    const char *output = text_trim(arena, buffer_text(&result.output));
    const char *text =
        arena_printf(arena, "%s%s%s", process_describe(arena, &result), *output ? ":\n" : "",
                     text_shorten(arena, output, SHOWN_OUTPUT));
    process_result_free(&result);
    return text;
}

static enum hearing hear(struct runner *runner, double timeout, struct reply *reply)
{
    if (!child_await(runner->child, runner->channel, host_now() + timeout))
        return HEARD_NOTHING;
    ssize_t got = recv(runner->channel, reply, sizeof *reply, MSG_TRUNC | MSG_DONTWAIT);
    if (got <= 0)
        return HEARD_HANG_UP;
    reply->message[sizeof reply->message - 1] = '\0';
    return got == sizeof *reply && reply->serial == runner->serial ? HEARD : HEARD_NONSENSE;
}

bool runner_await(struct runner *runner, struct error *err)
{
    if (!runner_start(runner, err))
        return false;
    if (runner->greeted)
        return true;
    struct reply reply = {0};
    runner->greeted =
        hear(runner, runner->tool.count ? TOOL_START_SECONDS : START_SECONDS, &reply) == HEARD &&
        !reply.trouble;
    if (runner->greeted)
        return true;
    struct arena *arena = arena_new();
    (void)error_set(err, "a trial's process could not start (confinement: %s): %s",
                    is_candidate(runner) ? jail_name(&runner->target->workshop->jail) : "none",
                    reply.trouble ? reply.message : describe_end(runner, arena));
    arena_free(arena);
    return false;
}

/* A failure to send shows when there is no answer. */
static void say(struct runner *runner, struct request *request, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec contents = {request, sizeof *request};
    struct msghdr message = {.msg_iov = &contents, .msg_iovlen = 1};
    if (fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *passed = CMSG_FIRSTHDR(&message);
        *passed = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(passed), &fd, sizeof fd);
    }
    request->serial = ++runner->serial;
    sendmsg(runner->channel, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void runner_vacate(struct runner *runner)
{
    if (!runner->greeted)
        return;
    struct reply reply;
    memset(runner->loans, 0, sizeof runner->loans);
    child_signal(runner->child, SIGCONT);
    say(runner, &(struct request){.verb = VERB_VACATE}, -1);
    if (hear(runner, START_SECONDS, &reply) == HEARD)
        child_signal(runner->child, SIGSTOP);
    else
        runner_stop(runner);
}

/* One call's exchanges, which stop at the first failure. */
struct talk {
    struct runner *runner;
    struct arena *arena;
    const struct call *call;
    struct run *run;
};

static void blame_buffer(const struct talk *talk, const struct bench *bench, size_t param,
                         long long offset, const char *deed)
{
    const struct param *buffer = &bench->kernel->params[param];
    long long size = (long long)scalar_info[buffer->type].size;
    long long element = (offset < 0 ? offset - (size - 1) : offset) / size;
    size_t count = bench->slots[param].count;
    talk->run->culprit = buffer;
    if (element >= 0 && (size_t)element < count)
        check_fail(talk->arena, &talk->run->verdict, CHECK_INPUTS,
                   "it writes to element %lld of the input %s", element, buffer->name);
    else
        check_fail(talk->arena, &talk->run->verdict, CHECK_BOUNDS,
                   "it %s element %lld of %s, which has %zu", deed, element, buffer->name, count);
}

static void blame_trouble(const struct talk *talk, const struct reply *reply)
{
    const struct bench *bench = talk->call->benches[0];
    struct verdict *verdict = &talk->run->verdict;
    size_t param = (size_t)reply->param;
    bool located = param < bench->kernel->param_count && bench->slots[param].block.address &&
                   reply->offset > -(1LL << 60) && reply->offset < 1LL << 60;
    if (reply->trouble == TROUBLE_ADDRESS && located)
        blame_buffer(talk, bench, param, reply->offset - (long long)bench->slots[param].offset,
                     "touches");
    else if (reply->trouble == TROUBLE_ADDRESS)
        check_fail(talk->arena, verdict, CHECK_BOUNDS,
                   "it goes outside its buffers or writes to an input: %s", reply->message);
    else
        check_fail(talk->arena, verdict,
                   reply->trouble == TROUBLE_STREAM   ? CHECK_STREAM
                   : reply->trouble == TROUBLE_MEMORY ? CHECK_MEMORY
                                                      : CHECK_CRASH,
                   "%s", reply->message);
}

static bool exchange(const struct talk *talk, struct request request, int fd, struct reply *reply)
{
    struct verdict *verdict = &talk->run->verdict;
    bool chore = request.verb == VERB_LOAD || request.verb == VERB_LEND;
    double timeout = chore ? START_SECONDS : talk->call->timeout;
    say(talk->runner, &request, fd);
    enum hearing hearing = hear(talk->runner, timeout, reply);
    if (hearing == HEARD_NOTHING)
        check_fail(talk->arena, verdict, CHECK_DEADLINE, "a call did not end within %s",
                   text_seconds(talk->arena, timeout));
    else if (hearing == HEARD_HANG_UP)
        check_fail(talk->arena, verdict, CHECK_CRASH, "its process %s",
                   describe_end(talk->runner, talk->arena));
    else if (hearing == HEARD_NONSENSE)
        check_fail(talk->arena, verdict, CHECK_PROTOCOL, "it answers in the harness's place");
    else if (reply->trouble)
        blame_trouble(talk, reply);
    return verdict_stands(verdict);
}

/* On a CPU, an input's descriptor is itself read-only, so no mapping of it can be made writable. */
static bool lend(const struct talk *talk, int set, size_t param)
{
    const struct bench *bench = talk->call->benches[set];
    const struct slot *slot = &bench->slots[param];
    struct loan *loan = &talk->runner->loans[set][param];
    if (!slot->block.address || (loan->bench == bench && loan->generation == slot->generation))
        return true;
    *loan = (struct loan){bench, slot->generation};

    bool writable =
        bench_is_writable(bench, param) || talk->runner->program->kind == PROGRAM_INPUTS;
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", slot->block.fd);
    int read_only =
        writable || talk->runner->target->gpu >= 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    struct request request = {.verb = VERB_LEND,
                              .set = set,
                              .param = (int)param,
                              .bytes = slot->block.bytes,
                              .flag = writable};
    struct reply reply;
    bool lent = exchange(talk, request, read_only >= 0 ? read_only : slot->block.fd, &reply);
    if (read_only >= 0)
        close(read_only);
    return lent;
}

static bool load(const struct talk *talk)
{
    struct runner *runner = talk->runner;
    struct request request = {.verb = VERB_LOAD, .flag = is_candidate(runner) && !runner->loaded};
    snprintf(request.path, sizeof request.path, "%s", runner->program->library);
    runner->loaded = runner->program;
    struct reply reply;
    return exchange(talk, request, -1, &reply);
}

static void set_argument(struct request *request, int set, const struct bench *bench, size_t index)
{
    const struct param *param = &bench->kernel->params[index];
    int source = param_is_buffer(param) ? wiring_source(&bench->wiring, index) : -1;
    request->blocks[set][index] = (int8_t)source;
    if (source >= 0)
        request->arguments[set][index] = bench->slots[source].offset;
    else if (!param_is_buffer(param))
        request->arguments[set][index] = thunk_argument(param->type, bench->shape.values[index]);
}

static bool get_ready(const struct talk *talk, struct request *request)
{
    struct reply reply;
    const struct program *program = talk->runner->program;
    if (!program->host.count && talk->runner->loaded != program && !load(talk))
        return false;

    for (int set = 0; set < set_count(talk->call); set++) {
        const struct bench *bench = talk->call->benches[set];
        for (size_t i = 0; i < bench->kernel->param_count; i++) {
            set_argument(request, set, bench, i);
            if (!lend(talk, set, i))
                return false;
        }
    }
    struct request prepare = {.verb = VERB_PREPARE, .threads = talk->call->threads};
    return exchange(talk, prepare, -1, &reply);
}

static void converse(const struct talk *talk)
{
    struct run *run = talk->run;
    struct request request = {.verb = talk->call->verb, .last = talk->call->seed};
    if (!get_ready(talk, &request))
        return;
    double start = host_now();
    if (!exchange(talk, request, -1, &run->reply))
        return;
    run->wall = host_now() - start;

    struct reply review = {0};
    if (!exchange(talk, (struct request){.verb = VERB_REVIEW}, -1, &review))
        return;
    run->reply.kept_bytes = review.kept_bytes;
    /* A tool has memory of its own. */
    if (is_candidate(talk->runner) && !talk->runner->tool.count &&
        review.kept_bytes > (int64_t)talk->runner->memory)
        check_fail(talk->arena, &run->verdict, CHECK_MEMORY, "it holds on to %s; the limit is %s",
                   text_bytes(talk->arena, (double)review.kept_bytes),
                   text_bytes(talk->arena, (double)talk->runner->memory));
    else if (run->reply.status == KERNEL_DECLINED)
        check_fail(talk->arena, &run->verdict, CHECK_DECLINED, "it declines the call");
    else if (run->reply.status)
        check_fail(talk->arena, &run->verdict, CHECK_STATUS, "it returns %d", run->reply.status);
}

static bool went_well(const struct run *run)
{
    return verdict_stands(&run->verdict) || check_failed(&run->verdict, CHECK_DECLINED);
}

bool runner_call(struct runner *runner, struct arena *arena, const struct call *call,
                 struct run *run, struct error *err)
{
    if (!runner_await(runner, err))
        return false;
    *run = (struct run){.verdict = verdict_new(OUTCOME_PASSED)};
    struct talk talk = {runner, arena, call, run};
    child_signal(runner->child, SIGCONT);
    converse(&talk);
    if (went_well(run))
        child_signal(runner->child, SIGSTOP);

    size_t param;
    long long offset;
    for (int set = 0; set < set_count(call) && went_well(run); set++)
        if (bench_find_stray_write(call->benches[set], &param, &offset))
            blame_buffer(&talk, call->benches[set], param, offset, "writes");
    /* What a tool has to say comes last, so its caller ends it. */
    if (!went_well(run) && !runner->tool.count)
        runner_stop(runner);
    return true;
}
