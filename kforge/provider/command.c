/* command:PROGRAM runs a program for each question: the prompt in, the answer out. */
#include "base/process.h"
#include "base/text.h"
#include "provider/backend.h"
#include "provider/keys.h"

#include <string.h>

enum { OUTPUT_LIMIT = 4 << 20, QUOTED_ERRORS = 500 };

struct commands {
    struct provider *provider;
    const struct ask *ask;
    struct arena *arena;
    struct child **children; /* one for each question; NULL unless it runs */
    size_t started, running, answered;
    enum ask_end end;
    struct error *err;
};

static void start_next(struct commands *commands)
{
    const struct question *question = &commands->ask->questions[commands->started];
    struct process process = {
        .argv = (const char *const[]){commands->provider->target, NULL},
        .input = arena_printf(commands->arena, "%s%s%s", question->system,
                              *question->system ? "\n\n" : "", question->user),
        .timeout = commands->provider->options.timeout,
        .output_limit = OUTPUT_LIMIT,
        .separate_errors = true,
    };
    struct child *child = child_start(&process, commands->err);
    commands->children[commands->started++] = child;
    if (child)
        commands->running++;
    else
        commands->end = ASK_FAILED;
}

/* The cause is usually at the end of what a program complained of. */
static const char *last_words(struct arena *arena, const struct process_result *result)
{
    const char *errors = keys_redact(arena, buffer_text(&result->errors));
    size_t length = strlen(errors);
    errors += length > QUOTED_ERRORS ? length - QUOTED_ERRORS : 0;
    return fault_new(arena, FAULT_FATAL, errors).words;
}

/* A program that waits still gets the other questions; one that fails does not. */
static void record_failure(struct commands *commands, const struct process_result *result)
{
    if (commands->end == ASK_FAILED)
        return;
    bool waits = result->end == PROCESS_EXITED && result->code == STATUS_WAITING;
    const char *words = last_words(commands->arena, result);
    commands->end = waits ? ASK_WAITING : ASK_FAILED;
    (void)error_status(commands->err, waits ? STATUS_WAITING : STATUS_FAILED, "%s %s%s%s",
                       commands->provider->name,
                       waits ? "will answer later" : process_describe(commands->arena, result),
                       *words ? ": " : "", words);
}

static bool take_output(struct commands *commands, size_t index,
                        const struct process_result *result)
{
    const struct ask *ask = commands->ask;
    struct reply reply = {0};
    buffer_add(&reply.text, buffer_text(&result->output), result->output.length);
    if (result->end == PROCESS_TIMED_OUT)
        reply_stop(&reply, ANSWER_FAILED, "the program timed out");
    else
        reply_stop(&reply, reply.text.length < OUTPUT_LIMIT ? ANSWER_DONE : ANSWER_TRUNCATED, "");

    struct usage usage = {0};
    reply_add_usage(&reply, &ask->questions[index], &usage);
    struct answer answer = reply_answer(commands->arena, &reply, usage);
    reply_free(&reply);
    commands->answered++;
    return ask->take(ask->context, index, &answer, commands->err);
}

static struct process_result finish(struct commands *commands, size_t index)
{
    struct process_result result;
    child_finish(commands->children[index], 0, &result);
    commands->children[index] = NULL;
    commands->running--;
    return result;
}

/* These return false when the caller's `take` did, which ends everything at once. */
static bool collect(struct commands *commands, size_t index)
{
    struct process_result result = finish(commands, index);
    bool ok = true;
    if (process_succeeded(&result) || result.end == PROCESS_TIMED_OUT)
        ok = take_output(commands, index, &result);
    else
        record_failure(commands, &result);
    process_result_free(&result);
    return ok;
}

static bool answer_overdue(struct commands *commands)
{
    for (size_t i = 0; i < commands->ask->count && commands->end == ASK_ANSWERED; i++)
        if ((commands->children[i] || i >= commands->started) &&
            !ask_take_overdue(commands->ask, i, (struct usage){0}, commands->err))
            return false;
    return true;
}

static bool has_more(const struct commands *commands)
{
    return commands->end != ASK_FAILED && commands->started < commands->ask->count;
}

static bool run(struct commands *commands)
{
    size_t most = (size_t)commands->provider->options.concurrency;
    while (commands->running || has_more(commands)) {
        if (ask_is_overdue(commands->ask))
            return answer_overdue(commands);
        while (has_more(commands) && commands->running < most)
            start_next(commands);

        size_t due = child_find_due(commands->children, commands->started);
        if (due < commands->started && !collect(commands, due))
            return false;
        ask_report(commands->ask, commands->answered, commands->running, 0);
    }
    return true;
}

enum ask_end command_ask(struct provider *provider, const struct ask *ask, struct error *err)
{
    struct arena *arena = arena_new();
    struct commands commands = {
        .provider = provider,
        .ask = ask,
        .arena = arena,
        .children = arena_alloc(arena, ask->count, sizeof(struct child *)),
        .end = ASK_ANSWERED,
        .err = err,
    };
    bool ok = run(&commands);
    for (size_t i = 0; i < commands.started; i++) {
        if (commands.children[i]) {
            struct process_result abandoned = finish(&commands, i);
            process_result_free(&abandoned);
        }
    }
    arena_free(arena);
    return ok ? commands.end : ASK_FAILED;
}
