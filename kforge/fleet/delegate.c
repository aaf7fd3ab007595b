/* The fleet's judge: which runner gets which sources, and what happens to those of one that is
 * lost.
 */
#include "fleet/member.h"

#include "fleet/parcel.h"
#include "fleet/wire.h"
#include "trial/check.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIES = 3, LOCAL_START_SECONDS = 120 };

/* A source to screen, or all the sources to certify, which must be timed side by side. */
struct task {
    enum { TASK_WAITING, TASK_FLYING, TASK_DONE } state;
    int losses;
};

/* A member's part in this judge. */
struct post {
    enum { POST_CLOSED, POST_OPENING, POST_READY, POST_UNFIT } state;
    size_t *tasks; /* of its present request, in the order in which they were sent */
    size_t task_count;
};

/* The first verdict on some compiled code. */
struct precedent {
    const char *code, *verdict;
};

struct delegate {
    struct judge judge;
    struct arena *arena;
    struct judge_options options;
    struct fleet *fleet;
    bool owns_fleet;
    struct post *posts;
    const char *baseline; /* the first "done" of an "open"; NULL until there is one */
    struct device device; /* which it names */
    struct error trouble; /* the latest reason that a member is unfit, if it has a message */
    struct precedent *precedents;
    size_t precedent_count;
};

/* One operation. With no tasks, it only waits for a baseline. */
struct errand {
    struct delegate *delegate;
    struct arena *arena;
    struct strings sources;
    struct task *tasks;
    size_t task_count, done_count;
    struct verdict_sink sink;             /* to screen */
    struct verdict *verdicts, *reference; /* or else to certify */
    bool stopped, failed;
    struct error *err;
};

static size_t member_count(const struct delegate *delegate)
{
    return delegate->fleet->options.count;
}

/* Another machine knows its own cores and folders. */
static void send_open(struct delegate *delegate, size_t index)
{
    struct judge_options options = delegate->options;
    bool is_local = delegate->fleet->options.is_local;
    options.gpu_rank = is_local ? (int)index : 0;
    options.cache_dir = is_local ? options.cache_dir : NULL;
    struct json *request = wire_message("open");
    json_put_bool(request, "local", is_local);
    json_put(request, "options", parcel_pack(&options));
    member_ask(&delegate->fleet->members[index], request);
    delegate->posts[index].state = POST_OPENING;
}

/* An even share, but no more than keeps the member busy. A source that was on a runner when that
 * was lost goes alone, so that one which brings runners down takes no others with it. */
static size_t share_of(const struct errand *errand, size_t index)
{
    const struct delegate *delegate = errand->delegate;
    size_t waiting = 0, takers = 0, width = delegate->fleet->members[index].width;
    for (size_t i = 0; i < errand->task_count; i++) {
        if (errand->tasks[i].state == TASK_WAITING && errand->tasks[i].losses)
            return 1;
        waiting += errand->tasks[i].state == TASK_WAITING;
    }
    for (size_t i = 0; i < member_count(delegate); i++)
        takers += i == index || delegate->posts[i].state == POST_OPENING ||
                  (delegate->posts[i].state == POST_READY && !delegate->posts[i].task_count);
    return (size_t)fmin(ceil((double)waiting / (double)takers), (double)width);
}

static void send_tasks(struct errand *errand, size_t index)
{
    struct post *post = &errand->delegate->posts[index];
    struct strings sources = {0};
    size_t share = share_of(errand, index);
    post->tasks = NULL;
    for (size_t i = 0; i < errand->task_count && post->task_count < share; i++) {
        if (errand->tasks[i].state != TASK_WAITING)
            continue;
        errand->tasks[i].state = TASK_FLYING;
        APPEND(errand->arena, post->tasks, post->task_count, i);
        if (!errand->reference)
            strings_add(errand->arena, &sources, errand->sources.items[i]);
    }
    if (!post->task_count)
        return;
    struct json *request = wire_message(errand->reference ? "certify" : "screen");
    json_put(request, "sources", wire_from_strings(errand->reference ? errand->sources : sources));
    member_ask(&errand->delegate->fleet->members[index], request);
}

/* Gives the members work. False if none is left that could do any. */
static bool employ(struct errand *errand)
{
    struct delegate *delegate = errand->delegate;
    bool has_hope = false;
    for (size_t i = 0; i < member_count(delegate); i++) {
        const struct member *member = &delegate->fleet->members[i];
        struct post *post = &delegate->posts[i];
        if (member->state == MEMBER_UP && post->state == POST_CLOSED &&
            member_has(member, delegate->options.arch))
            send_open(delegate, i);
        if (post->state == POST_READY && !post->task_count)
            send_tasks(errand, i);
        has_hope |= post->state == POST_OPENING || post->state == POST_READY ||
                    fleet_awaits(delegate->fleet, member);
    }
    return has_hope;
}

static bool explain_despair(const struct delegate *delegate, struct error *err)
{
    const struct fleet *fleet = delegate->fleet;
    const struct error *fault = NULL;
    for (size_t i = 0; i < member_count(delegate); i++) {
        const struct member *member = &fleet->members[i];
        if (member->state == MEMBER_STARTING)
            return error_status(err, STATUS_WAITING, "%s has not started within runner_timeout",
                                member->label);
        fault = member->state == MEMBER_RETIRED ? &member->fault : fault;
    }
    fault = *delegate->trouble.message ? &delegate->trouble : fault;
    if (!fault)
        return error_status(err, STATUS_WAITING, "no runner has %s", delegate->options.arch.name);
    *err = *fault;
    return false;
}

/* As one judge would, it gives the same code the same verdict, whichever runner saw it. */
static void follow_precedent(struct errand *errand, const struct json *json,
                             struct verdict *verdict)
{
    struct delegate *delegate = errand->delegate;
    for (size_t i = 0; i < delegate->precedent_count; i++) {
        const struct precedent *precedent = &delegate->precedents[i];
        if (text_equal(precedent->code, verdict->code)) {
            struct json *first = json_parse(precedent->verdict, strlen(precedent->verdict));
            verdict_from_json(errand->arena, first, verdict);
            json_free(first);
            return;
        }
    }
    APPEND(delegate->arena, delegate->precedents, delegate->precedent_count,
           (struct precedent){arena_strdup(delegate->arena, verdict->code),
                              json_print(delegate->arena, json, false)});
}

static void deliver(struct errand *errand, size_t task, const struct verdict *verdict)
{
    errand->tasks[task].state = TASK_DONE;
    errand->done_count++;
    if (verdict && !errand->stopped)
        errand->stopped = !errand->sink.take(errand->sink.context, task, verdict);
}

/* One that cannot be read leaves its task undone, which the end of the request finds. */
static void take_verdict(struct errand *errand, const struct post *post, const struct json *message)
{
    size_t place = (size_t)json_integer(message, "index", -1);
    const struct json *json = json_get(message, "verdict");
    struct verdict verdict;
    if (errand->reference || place >= post->task_count ||
        errand->tasks[post->tasks[place]].state != TASK_FLYING ||
        !verdict_from_json(errand->arena, json, &verdict))
        return;
    if (*verdict.code && verdict.outcome == OUTCOME_PASSED)
        follow_precedent(errand, json, &verdict);
    deliver(errand, post->tasks[place], &verdict);
}

static void take_certificate(struct errand *errand, const struct json *message)
{
    size_t count = 0;
    for (const struct json *at = json_first(json_get(message, "verdicts"));
         at && count < errand->sources.count &&
         verdict_from_json(errand->arena, at, &errand->verdicts[count]);
         at = json_next(at))
        count++;
    if (count == errand->sources.count &&
        verdict_from_json(errand->arena, json_get(message, "reference"), errand->reference))
        deliver(errand, 0, NULL);
}

static void give_up_on(struct errand *errand, size_t task, const struct member *member)
{
    if (errand->reference) {
        errand->failed =
            !error_set(errand->err, "%d runners were lost in the final checks; at last %s",
                       MOST_TRIES, member->fault.message);
        return;
    }
    struct verdict verdict = verdict_new(OUTCOME_PASSED);
    check_fail(errand->arena, &verdict, CHECK_CRASH, "%d runners were lost while they judged it",
               MOST_TRIES);
    deliver(errand, task, &verdict);
}

/* Puts the member's unfinished tasks back. Returns how many there were. */
static size_t recall(struct errand *errand, size_t index, bool was_lost)
{
    struct post *post = &errand->delegate->posts[index];
    size_t count = 0;
    for (size_t i = 0; i < post->task_count; i++) {
        struct task *task = &errand->tasks[post->tasks[i]];
        if (task->state != TASK_FLYING)
            continue;
        count++;
        task->state = TASK_WAITING;
        if (was_lost && ++task->losses == MOST_TRIES)
            give_up_on(errand, post->tasks[i], &errand->delegate->fleet->members[index]);
    }
    post->task_count = 0;
    return count;
}

static void hear_loss(void *context, size_t index)
{
    struct errand *errand = context;
    recall(errand, index, true);
    errand->delegate->posts[index].state = POST_CLOSED;
}

/* A fault in the annotation is the same everywhere. Any other may be that machine's alone. */
static void dismiss(struct errand *errand, size_t index, const struct error *reason)
{
    struct delegate *delegate = errand->delegate;
    recall(errand, index, false);
    delegate->posts[index].state = POST_UNFIT;
    if (reason->status == STATUS_USAGE && *reason->place) {
        delegate->trouble = *errand->err = *reason;
        errand->failed = true;
        return;
    }
    (void)error_status(&delegate->trouble, reason->status, "%s: %s",
                       delegate->fleet->members[index].label, reason->message);
    if (member_count(delegate) > 1)
        note(delegate->options.notes, NOTE_WARNING, "%s; it takes no part in this search",
             delegate->trouble.message);
}

static bool are_alike(const struct device *a, const struct device *b)
{
    return text_equal(a->name, b->name) && a->units == b->units &&
           text_equal(a->toolkit, b->toolkit);
}

static void take_baseline(struct errand *errand, size_t index, const struct json *message)
{
    struct delegate *delegate = errand->delegate;
    struct device device = device_from_json(delegate->arena, json_get(message, "device"));
    if (!delegate->baseline) {
        delegate->baseline = json_print(delegate->arena, message, false);
        delegate->device = device;
    }
    delegate->posts[index].state = POST_READY;
    if (are_alike(&device, &delegate->device))
        return;
    struct error reason;
    (void)error_status(
        &reason, STATUS_WAITING,
        "its times on %s (%d units, %s) cannot be compared with those on %s (%d, %s)", device.name,
        device.units, device.toolkit, delegate->device.name, delegate->device.units,
        delegate->device.toolkit);
    dismiss(errand, index, &reason);
}

static void take_end(struct errand *errand, size_t index, const struct json *message)
{
    if (errand->reference)
        take_certificate(errand, message);
    struct error reason;
    (void)error_set(&reason, "it left sources without a verdict");
    if (recall(errand, index, false))
        dismiss(errand, index, &reason);
}

static void hear_reply(void *context, size_t index, const struct json *message)
{
    struct errand *errand = context;
    const struct post *post = &errand->delegate->posts[index];
    struct error reason;
    if (wire_is(message, "failed")) {
        wire_to_error(json_get(message, "error"), &reason);
        dismiss(errand, index, &reason);
    } else if (post->state == POST_OPENING) {
        take_baseline(errand, index, message);
    } else if (wire_is(message, "verdict")) {
        take_verdict(errand, post, message);
    } else if (post->task_count) {
        take_end(errand, index, message);
    }
}

static bool is_finished(const struct errand *errand)
{
    return errand->stopped || errand->failed ||
           (errand->delegate->baseline && errand->done_count == errand->task_count);
}

static bool run(struct errand errand)
{
    struct delegate *delegate = errand.delegate;
    struct listener listener = {hear_reply, hear_loss, &errand};
    errand.tasks = arena_alloc(errand.arena, errand.task_count, sizeof *errand.tasks);
    fleet_listen(delegate->fleet, 0, listener);
    while (!is_finished(&errand)) {
        if (employ(&errand))
            fleet_listen(delegate->fleet, 0.2, listener);
        else
            errand.failed = !explain_despair(delegate, errand.err);
    }
    /* What is still in flight is not wanted, and the member's next request will end it. */
    for (size_t i = 0; i < member_count(delegate); i++) {
        delegate->fleet->members[i].is_busy &= !delegate->posts[i].task_count;
        delegate->posts[i].task_count = 0;
    }
    return !errand.failed;
}

static bool delegate_baseline(struct judge *judge, struct arena *arena, struct baseline *baseline,
                              struct error *err)
{
    struct delegate *delegate = (struct delegate *)judge;
    if (!run((struct errand){delegate, arena, .err = err}))
        return false;
    struct json *json = json_parse(delegate->baseline, strlen(delegate->baseline));
    baseline->device = device_from_json(arena, json_get(json, "device"));
    bool ok = verdict_from_json(arena, json_get(json, "reference"), &baseline->reference);
    json_free(json);
    return ok || error_set(err, "a runner gave no time for the reference");
}

static bool delegate_screen(struct judge *judge, struct arena *arena, struct strings sources,
                            struct verdict_sink sink, struct error *err)
{
    return run((struct errand){(struct delegate *)judge, arena, sources,
                               .task_count = sources.count, .sink = sink, .err = err});
}

static bool delegate_certify(struct judge *judge, struct arena *arena, struct strings sources,
                             struct verdict *verdicts, struct verdict *reference, struct error *err)
{
    return run((struct errand){(struct delegate *)judge, arena, sources, .task_count = 1,
                               .verdicts = verdicts, .reference = reference, .err = err});
}

/* This is asked for only where no device can be had, and so no runner. */
static bool delegate_compile(struct judge *judge, struct arena *arena, struct strings sources,
                             struct verdict *verdicts, struct error *err)
{
    struct judge *local = judge_open(&((struct delegate *)judge)->options);
    bool ok = local->ops->compile(local, arena, sources, verdicts, err);
    local->ops->close(local);
    return ok;
}

static void delegate_close(struct judge *judge)
{
    struct delegate *delegate = (struct delegate *)judge;
    for (size_t i = 0; i < member_count(delegate); i++) {
        struct member *member = &delegate->fleet->members[i];
        if (delegate->posts[i].state != POST_CLOSED)
            member_ask(member, wire_message("close"));
        member->is_busy = false;
    }
    if (delegate->owns_fleet)
        fleet_close(delegate->fleet);
    arena_free(delegate->arena);
}

static struct delegate *open_delegate(struct arena *arena, struct fleet *fleet,
                                      const struct judge_options *options)
{
    static const struct judge_ops ops = {
        .baseline = delegate_baseline,
        .screen = delegate_screen,
        .certify = delegate_certify,
        .compile = delegate_compile,
        .close = delegate_close,
    };
    struct delegate *delegate = arena_alloc(arena, 1, sizeof *delegate);
    *delegate = (struct delegate){{.ops = &ops}, arena, *options, .fleet = fleet};
    delegate->posts = arena_alloc(arena, fleet->options.count, sizeof *delegate->posts);
    return delegate;
}

struct judge *fleet_judge(struct fleet *fleet, const struct judge_options *options)
{
    return &open_delegate(arena_new(), fleet, options)->judge;
}

struct judge *fleet_judge_here(const struct judge_options *options)
{
    if (arch_find_gpu(options->arch, 1) < 0)
        return judge_open(options);

    static const char *self[] = {"/proc/self/exe", NULL};
    struct arena *arena = arena_new();
    struct strings *commands = NULL;
    size_t count = 0;
    while (arch_find_gpu(options->arch, (int)count) >= 0)
        APPEND(arena, commands, count, (struct strings){self, 1});
    struct fleet_options local = {commands, count, LOCAL_START_SECONDS, true, options->notes};
    struct delegate *delegate = open_delegate(arena, fleet_open(&local), options);
    delegate->owns_fleet = true;
    delegate->options.jobs = (int)ceil(options->jobs / (double)count);
    return &delegate->judge;
}
