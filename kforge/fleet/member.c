#include "fleet/member.h"

#include "base/host.h"
#include "base/process.h"
#include "base/reaper.h"
#include "fleet/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_LOSSES = 3, LONGEST_LOG = 1000, MOST_WIDTH = 1024 };

static const double LONGEST_SILENCE = 60, RESTART_DELAY = 1, NOTABLE_WAIT = 3;
static const double GRACE = 5; /* for srun to hand its allocation back */

/* The channel becomes the child's standard input and output, which is all that a prefix passes on.
 * Should kforge die, the child gets SIGTERM in place of the reaper's SIGKILL, after which srun
 * would leave its job running. */
static bool attach(const void *log)
{
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0)
        reaper_forget(getpid());
    return dup2(PROCESS_CHANNEL, STDIN_FILENO) >= 0 && dup2(PROCESS_CHANNEL, STDOUT_FILENO) >= 0 &&
           dup2(*(const int *)log, STDERR_FILENO) >= 0 && close(PROCESS_CHANNEL) == 0;
}

static void retire(const struct fleet *fleet, struct member *member)
{
    member->state = MEMBER_RETIRED;
    if (fleet->options.count > 1)
        note(fleet->options.notes, NOTE_WARNING, "%s; going on without it", member->fault.message);
}

static void start(const struct fleet *fleet, struct member *member)
{
    int ends[2] = {-1, -1};
    bool ready = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                 (member->log = memfd_create("log", MFD_CLOEXEC)) >= 0;
    struct process process = {
        .argv = member->argv, .channel = ends[1], .prepare = attach, .context = &member->log};
    if (!ready)
        (void)error_set(&member->fault, "cannot start %s: %s", member->label, strerror(errno));
    member->child = ready ? child_start(&process, &member->fault) : NULL;
    member->socket = ends[0];
    member->state = MEMBER_STARTING;
    member->since = host_now();
    member->silence = 0;
    close(ends[1]);
    if (member->child)
        return;
    close(member->socket);
    close(member->log);
    retire(fleet, member);
}

/* The last of what it wrote to standard error, after ": "; or "". */
static const char *last_words(struct arena *arena, int log)
{
    char text[LONGEST_LOG + 1] = {0};
    off_t size = lseek(log, 0, SEEK_END);
    if (pread(log, text, LONGEST_LOG, size > LONGEST_LOG ? size - LONGEST_LOG : 0) <= 0)
        return "";
    const char *lines = strings_join(arena, text_split(arena, text, "\r\n"), "\n  ");
    return arena_printf(arena, ": %s", text_printable(arena, lines));
}

/* The end of its input tells a runner to leave. A prefix that is still waiting reads none. */
static void hang_up(struct member *member)
{
    shutdown(member->socket, SHUT_WR);
    if (member->state == MEMBER_STARTING)
        child_signal(member->child, SIGTERM);
}

/* Returns how it ended, and its last words. */
static const char *finish(struct arena *arena, struct member *member, double grace)
{
    struct process_result result;
    child_finish(member->child, grace, &result);
    const char *end = arena_printf(arena, "%s%s", process_describe(arena, &result),
                                   last_words(arena, member->log));
    process_result_free(&result);
    close(member->socket);
    close(member->log);
    buffer_free(&member->inbox);
    buffer_free(&member->outbox);
    member->child = NULL;
    return end;
}

/* `cause` is NULL if the member went by itself. */
static void lose(const struct fleet *fleet, struct member *member, const char *cause,
                 struct listener listener)
{
    if (cause)
        child_signal(member->child, SIGTERM);
    const char *end = finish(fleet->arena, member, cause ? 1 : GRACE);
    (void)error_set(&member->fault, "%s %s", member->label, cause ? cause : end);
    member->state = MEMBER_DOWN;
    member->since = host_now();
    if (!member->was_up || ++member->losses == MOST_LOSSES)
        retire(fleet, member);
    else
        note(fleet->options.notes, member->is_busy ? NOTE_WARNING : NOTE_DETAIL,
             "%s; starting it again", member->fault.message);
    member->is_busy = false;
    if (listener.loss)
        listener.loss(listener.context, (size_t)(member - fleet->members));
}

static const char *greet(const struct fleet *fleet, struct member *member, const struct json *hello)
{
    if (json_integer(hello, "protocol", 0) != WIRE_PROTOCOL ||
        json_integer(hello, "judge", 0) != JUDGE_VERSION)
        return "has another version of kforge; install this one there";
    member->archs = arena_printf(fleet->arena, " %s ", json_string(hello, "archs", ""));
    member->width = (size_t)fmin(fmax(json_number(hello, "width", 1), 1), MOST_WIDTH);
    member->state = MEMBER_UP;
    member->was_up = true;
    note(fleet->options.notes, NOTE_DETAIL, "%s is up, with%s", member->label,
         text_printable(fleet->arena, member->archs));
    return NULL;
}

static void pass_note_on(const struct fleet *fleet, const struct member *member,
                         const struct json *message)
{
    long long level = json_integer(message, "level", NOTE_DETAIL);
    note(fleet->options.notes, level == NOTE_DETAIL || level == NOTE_INFO ? level : NOTE_WARNING,
         "%s: %s", member->label, text_printable(fleet->arena, json_string(message, "text", "")));
}

/* Returns why the member cannot be kept, or NULL. */
static const char *take(const struct fleet *fleet, struct member *member,
                        const struct json *message, struct listener listener)
{
    if (member->state == MEMBER_STARTING && wire_is(message, "hello"))
        return greet(fleet, member, message);
    if (wire_is(message, "note"))
        pass_note_on(fleet, member, message);
    if (wire_is(message, "note") || wire_is(message, "beat"))
        return NULL;
    if (!wire_is(message, "verdict") && !wire_is(message, "done") && !wire_is(message, "failed"))
        return "sent something that is no message; its prefix must start one process, and leave "
               "the output as it is";
    if (!member->is_busy || json_integer(message, "id", 0) != member->id || !listener.reply)
        return NULL;
    member->is_busy = wire_is(message, "verdict");
    member->losses = 0;
    listener.reply(listener.context, (size_t)(member - fleet->members), message);
    return NULL;
}

static void receive(const struct fleet *fleet, struct member *member, struct listener listener)
{
    bool is_open = wire_read(&member->inbox, member->socket);
    const char *cause = NULL;
    member->silence = 0;
    for (struct json *message; !cause && (message = wire_next(&member->inbox)); json_free(message))
        cause = take(fleet, member, message, listener);
    if (cause || !is_open)
        lose(fleet, member, cause, listener);
}

/* A failure shows as the end of the member's output. */
static void transmit(struct member *member)
{
    struct buffer *outbox = &member->outbox;
    ssize_t sent = send(member->socket, outbox->data, outbox->length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent <= 0)
        return;
    memmove(outbox->data, outbox->data + sent, outbox->length - (size_t)sent);
    buffer_truncate(outbox, outbox->length - (size_t)sent);
}

void member_ask(struct member *member, struct json *request)
{
    json_put_number(request, "id", (double)++member->id);
    wire_write(&member->outbox, request);
    member->is_busy = true;
    transmit(member);
}

static void tend(const struct fleet *fleet, struct member *member, short events, double waited,
                 struct listener listener)
{
    double limit = fmin(LONGEST_SILENCE, fleet->options.timeout);
    if (events & POLLOUT)
        transmit(member);
    if (events & ~POLLOUT)
        receive(fleet, member, listener);
    else if (member->state == MEMBER_UP && (member->silence += waited) > limit)
        lose(fleet, member,
             arena_printf(fleet->arena, "was silent for %s", text_seconds(fleet->arena, limit)),
             listener);
}

void fleet_listen(struct fleet *fleet, double seconds, struct listener listener)
{
    size_t count = fleet->options.count;
    struct pollfd *polls = must_realloc(NULL, count * sizeof *polls);
    for (size_t i = 0; i < count; i++) {
        struct member *member = &fleet->members[i];
        if (member->state == MEMBER_DOWN && host_now() - member->since >= RESTART_DELAY)
            start(fleet, member);
        polls[i] = (struct pollfd){member->child ? member->socket : -1,
                                   member->outbox.length ? POLLIN | POLLOUT : POLLIN, 0};
    }
    double before = host_now();
    poll(polls, count, (int)(seconds * 1000));
    /* Time for which we ourselves were suspended is not the members' silence. */
    double waited = fmin(host_now() - before, seconds);
    for (size_t i = 0; i < count; i++)
        tend(fleet, &fleet->members[i], polls[i].revents, waited, listener);
    free(polls);
}

bool fleet_awaits(const struct fleet *fleet, const struct member *member)
{
    return member->state == MEMBER_DOWN || (member->state == MEMBER_STARTING &&
                                            host_now() - member->since < fleet->options.timeout);
}

bool member_has(const struct member *member, struct arch arch)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", arch.name);
    return member->was_up && strstr(member->archs, word);
}

bool fleet_has(struct fleet *fleet, struct arch arch)
{
    for (double start = host_now();; fleet_listen(fleet, 0.2, (struct listener){0})) {
        bool awaited = false, any_answered = false;
        for (size_t i = 0; i < fleet->options.count; i++) {
            if (member_has(&fleet->members[i], arch))
                return true;
            awaited |= fleet_awaits(fleet, &fleet->members[i]);
            any_answered |= fleet->members[i].was_up;
        }
        if (!awaited)
            return !any_answered;
        if (!fleet->has_told_of_wait && host_now() - start > NOTABLE_WAIT) {
            note(fleet->options.notes, NOTE_INFO, "waiting for a runner to start");
            fleet->has_told_of_wait = true;
        }
    }
}

static const char *label_of(struct arena *arena, const struct fleet_options *options, size_t index)
{
    struct strings prefix = options->commands[index];
    prefix.count--;
    if (options->is_local)
        return arena_printf(arena, "the runner of GPU %zu", index);
    const char *number = options->count > 1 ? arena_printf(arena, " %zu", index + 1) : "";
    return arena_printf(arena, "runner%s (%s)", number,
                        text_shorten(arena, strings_join(arena, prefix, " "), 40));
}

struct fleet *fleet_open(const struct fleet_options *options)
{
    struct arena *arena = arena_new();
    struct fleet *fleet = arena_alloc(arena, 1, sizeof *fleet);
    *fleet = (struct fleet){arena, *options,
                            .members = arena_alloc(arena, options->count, sizeof *fleet->members)};
    for (size_t i = 0; i < options->count; i++) {
        struct strings argv = {0};
        strings_add_all(arena, &argv, options->commands[i]);
        strings_add(arena, &argv, FLEET_SUBCOMMAND);
        fleet->members[i] = (struct member){.label = label_of(arena, options, i),
                                            .argv = argv.items,
                                            .since = -INFINITY,
                                            .log = -1};
    }
    return fleet;
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    for (size_t i = 0; i < fleet->options.count; i++)
        if (fleet->members[i].child)
            hang_up(&fleet->members[i]);
    double deadline = host_now() + GRACE;
    for (size_t i = 0; i < fleet->options.count; i++)
        if (fleet->members[i].child)
            finish(fleet->arena, &fleet->members[i], deadline - host_now());
    arena_free(fleet->arena);
}
