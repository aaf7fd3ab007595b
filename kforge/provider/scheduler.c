/* Asks a service several questions at once, and again after the faults that pass. */
#include "base/host.h"
#include "provider/exchange.h"
#include "provider/retry.h"
#include "provider/service.h"

#include <math.h>

static const double tick = 0.05;     /* seconds between looks at the clock */
static const double head_start = 30; /* the most seconds that others wait for the prompt cache */

struct job {
    struct exchange *exchange; /* while it runs */
    struct tries tries;
    double not_before;
    bool answered;
};

struct scheduler {
    struct provider *provider;
    const struct ask *ask;
    struct http *http;
    struct job *jobs;
    size_t answered, running;

    double not_before;  /* the service asked for a pause, which holds for every question */
    double alone_until; /* until then one request runs alone, to fill the prompt cache */
    bool reached;

    /* After a fatal fault nothing starts, but what runs is paid for and so is read to its end. */
    enum ask_end end;
    struct error *err;
};

static void stop_asking(struct scheduler *scheduler, const struct job *job, struct fault fault)
{
    if (scheduler->end != ASK_ANSWERED)
        return;
    const char *name = scheduler->provider->name;
    const struct service *service = scheduler->provider->service;
    struct error *err = scheduler->err;

    scheduler->end = fault.kind == FAULT_UNREACHABLE ? ASK_UNREACHABLE : ASK_FAILED;
    if (fault.kind == FAULT_UNREACHABLE)
        (void)error_set(err, "%s: cannot reach %s: %s", name, service->base, fault.words);
    else if (fault.kind == FAULT_KEY)
        (void)error_set(err, "%s: %s (%s)", name, fault.words, service->key_origin);
    else if (fault.kind == FAULT_PASSING && fault.delay >= 1)
        (void)error_set(err, "%s: %s (it asks for a wait of %.0f s)", name, fault.words,
                        fault.delay);
    else if (fault.kind == FAULT_PASSING)
        (void)error_set(err, "%s: %s (given up at try %d)", name, fault.words, job->tries.failures);
    else
        (void)error_set(err, "%s: %s (from %s)", name, fault.words, service->base);
}

static bool deliver(struct scheduler *scheduler, size_t index, struct answer answer)
{
    scheduler->jobs[index].answered = true;
    scheduler->answered++;
    return scheduler->ask->take(scheduler->ask->context, index, &answer, scheduler->err);
}

static void postpone(struct scheduler *scheduler, struct job *job, struct fault fault, double delay)
{
    struct provider *provider = scheduler->provider;
    job->not_before = host_now() + delay;
    if (fault.delay >= 0)
        scheduler->not_before = fmax(scheduler->not_before, job->not_before);
    if (fault.limit_misnamed)
        provider->service->completion_limit = true;
    note(provider->options.notes, NOTE_INFO, "%s: %s; asking again in %.1f s", provider->name,
         fault.words, delay);
}

static bool handle_fault(struct scheduler *scheduler, size_t index, const struct reply *reply)
{
    struct job *job = &scheduler->jobs[index];
    double deadline = scheduler->ask->deadline;
    struct retry retry =
        retry_plan(&job->tries, &reply->fault, reply_output_tokens(reply),
                   deadline > 0 ? deadline - host_now() : INFINITY, scheduler->reached);
    if (retry.action == RETRY_GIVE_UP)
        return deliver(scheduler, index, reply_fault_answer(reply->fault, job->tries.usage));
    if (retry.action == RETRY_STOP)
        stop_asking(scheduler, job, reply->fault);
    else if (scheduler->end == ASK_ANSWERED)
        postpone(scheduler, job, reply->fault, retry.delay);
    return true;
}

static void count_usage(struct scheduler *scheduler, size_t index)
{
    struct job *job = &scheduler->jobs[index];
    reply_add_usage(&job->exchange->reply, &scheduler->ask->questions[index], &job->tries.usage);
}

/* These return false when the caller's `take` did, which ends everything at once. */
static bool advance(struct scheduler *scheduler, size_t index)
{
    struct job *job = &scheduler->jobs[index];
    struct exchange *exchange = job->exchange;
    bool over = exchange_advance(exchange);
    scheduler->reached = scheduler->reached || exchange->transfer->status;
    if (exchange->begun || exchange->reply.stopped)
        scheduler->alone_until = 0;
    if (!over)
        return true;

    const struct reply *reply = &exchange->reply;
    count_usage(scheduler, index);
    bool ok = reply->fault.kind ? handle_fault(scheduler, index, reply)
                                : deliver(scheduler, index,
                                          reply_answer(exchange->arena, reply, job->tries.usage));
    exchange_free(exchange);
    job->exchange = NULL;
    scheduler->running--;
    return ok;
}

static bool answer_overdue(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->ask->count; i++) {
        struct job *job = &scheduler->jobs[i];
        if (job->answered || (!job->exchange && scheduler->end != ASK_ANSWERED))
            continue;
        if (job->exchange)
            count_usage(scheduler, i);
        if (!ask_take_overdue(scheduler->ask, i, job->tries.usage, scheduler->err))
            return false;
    }
    return true;
}

static bool has_room(const struct scheduler *scheduler, double now)
{
    int most = now < scheduler->alone_until ? 1 : scheduler->provider->options.concurrency;
    return scheduler->end == ASK_ANSWERED && now >= scheduler->not_before &&
           scheduler->running < (size_t)most;
}

static void start_ready(struct scheduler *scheduler)
{
    double now = host_now();
    for (size_t i = 0; i < scheduler->ask->count && has_room(scheduler, now); i++) {
        struct job *job = &scheduler->jobs[i];
        if (job->answered || job->exchange || now < job->not_before)
            continue;
        job->exchange =
            exchange_start(scheduler->http, scheduler->provider, &scheduler->ask->questions[i],
                           job->tries.limit, scheduler->err);
        if (job->exchange)
            scheduler->running++;
        else
            scheduler->end = ASK_FAILED;
    }
}

static bool advance_all(struct scheduler *scheduler)
{
    long long tokens = 0;
    for (size_t i = 0; i < scheduler->ask->count; i++) {
        const struct job *job = &scheduler->jobs[i];
        if (job->exchange && !advance(scheduler, i))
            return false;
        if (job->exchange)
            tokens += reply_output_tokens(&job->exchange->reply);
    }
    ask_report(scheduler->ask, scheduler->answered, scheduler->running, tokens);
    return true;
}

static enum ask_end run(struct scheduler *scheduler)
{
    const struct ask *ask = scheduler->ask;
    while (scheduler->end == ASK_ANSWERED ? scheduler->answered < ask->count
                                          : scheduler->running > 0) {
        if (ask_is_overdue(ask))
            return answer_overdue(scheduler) ? scheduler->end : ASK_FAILED;
        start_ready(scheduler);
        http_wait(scheduler->http, tick);
        if (!advance_all(scheduler))
            return ASK_FAILED;
    }
    return scheduler->end;
}

static bool check_key(struct provider *provider, struct error *err)
{
    struct service *service = provider->service;
    if (!provider_is_ready(provider, err))
        return false;
    if (service->key_in_clear)
        note(provider->options.notes, NOTE_WARNING, "%s: %s, and goes to %s unencrypted",
             provider->name, service->key_origin, service->base);
    service->key_in_clear = false; /* once is enough */
    return true;
}

enum ask_end scheduler_ask(struct provider *provider, const struct ask *ask, struct error *err)
{
    struct http *http = check_key(provider, err) ? http_open(err) : NULL;
    if (!http)
        return ASK_FAILED;
    struct arena *arena = arena_new();
    bool alone = provider->service->protocol->cache_needs_head_start;
    struct scheduler scheduler = {
        .provider = provider,
        .ask = ask,
        .http = http,
        .jobs = arena_alloc(arena, ask->count, sizeof(struct job)),
        .alone_until = alone ? host_now() + head_start : 0,
        .end = ASK_ANSWERED,
        .err = err,
    };
    for (size_t i = 0; i < ask->count; i++)
        scheduler.jobs[i].tries.limit = ask->questions[i].max_tokens;

    enum ask_end end = run(&scheduler);
    for (size_t i = 0; i < ask->count; i++)
        exchange_free(scheduler.jobs[i].exchange);
    http_close(http);
    arena_free(arena);
    return end;
}
