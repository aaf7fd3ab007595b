#include "provider/provider.h"

#include "base/file.h"
#include "base/host.h"
#include "base/text.h"
#include "provider/backend.h"
#include "provider/service.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_CONCURRENCY = 8, DEFAULT_TIMEOUT = 600, LARGEST_EFFORT = 1000 * 1000 };

static const struct kind {
    const char *prefix;
    enum ask_end (*ask)(struct provider *provider, const struct ask *ask, struct error *err);
    const struct protocol *protocol; /* NULL: it needs no network */
} kinds[] = {
    {"openai:", scheduler_ask, &openai_protocol},
    {"anthropic:", scheduler_ask, &anthropic_protocol},
    {"gemini:", scheduler_ask, &gemini_protocol},
    {"command:", command_ask, NULL},
    {"batch:", batch_ask, NULL},
};

static const struct kind *find_kind(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_starts(name, kinds[i].prefix) && name[strlen(kinds[i].prefix)])
            return &kinds[i];
    (void)error_usage(err,
                      "'%s' is not a model; write openai:MODEL, anthropic:MODEL, gemini:MODEL, "
                      "command:PROGRAM or batch:FOLDER",
                      name);
    return NULL;
}

static bool parse_effort(const char *text, struct thinking_effort *effort, struct error *err)
{
    static const char *const levels[] = {"none", "minimal", "low", "medium",
                                         "high", "xhigh",   "max"};
    if (!text)
        return true;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (text_equal(text, levels[i]))
            effort->level = levels[i];

    char *rest;
    effort->tokens = strtoll(text, &rest, 10);
    if (effort->level || (!*rest && effort->tokens > 0 && effort->tokens <= LARGEST_EFFORT))
        return true;
    return error_usage(err,
                       "'%s' is not a reasoning effort; write none, minimal, low, medium, high, "
                       "xhigh, max, or a number of tokens from 1 to %d",
                       text, LARGEST_EFFORT);
}

/* Chat Completions has no field for a number of tokens; only OpenRouter adds one. */
static bool check_effort(const struct provider *provider, const struct kind *kind,
                         struct error *err)
{
    bool needs_level = kind->ask == batch_ask ||
                       (kind->protocol == &openai_protocol && !provider->service->openrouter);
    if (provider->effort.tokens && needs_level)
        return error_usage(err, "%s takes a reasoning effort such as low or high, not a number",
                           provider->name);
    return true;
}

static const char *copy_if_set(struct arena *arena, const char *text)
{
    return text && *text ? arena_strdup(arena, text) : NULL;
}

static struct provider_options complete(struct arena *arena, struct provider_options options)
{
    options.base_url = copy_if_set(arena, options.base_url);
    options.effort = copy_if_set(arena, options.effort);
    options.batch_model = copy_if_set(arena, options.batch_model);
    if (options.concurrency <= 0)
        options.concurrency = DEFAULT_CONCURRENCY;
    if (options.timeout <= 0)
        options.timeout = DEFAULT_TIMEOUT;
    return options;
}

struct provider *provider_open(struct arena *arena, const char *name,
                               const struct provider_options *options, struct error *err)
{
    const struct kind *kind = find_kind(name, err);
    if (!kind)
        return NULL;
    struct provider *provider = arena_alloc(arena, 1, sizeof *provider);
    provider->ask = kind->ask;
    provider->name = arena_strdup(arena, name);
    provider->target = provider->name + strlen(kind->prefix);
    provider->options = complete(arena, *options);

    if (kind->protocol) {
        provider->service =
            service_new(arena, kind->protocol, provider->target, &provider->options, err);
        if (!provider->service)
            return NULL;
    }
    bool ok = parse_effort(provider->options.effort, &provider->effort, err) &&
              check_effort(provider, kind, err);
    return ok ? provider : NULL;
}

bool provider_is_ready(const struct provider *provider, struct error *err)
{
    if (provider->service && provider->service->lacks_key)
        return error_set(err, "%s: %s", provider->name, provider->service->key_origin);
    struct arena *arena = arena_new();
    bool found = provider->ask != command_ask || path_find_program(arena, provider->target);
    arena_free(arena);
    return found || error_set(err, "%s is no program that can be run", provider->target);
}

enum ask_end provider_ask(struct provider *provider, const struct ask *ask, struct error *err)
{
    return ask->count ? provider->ask(provider, ask, err) : ASK_ANSWERED;
}

bool ask_is_overdue(const struct ask *ask)
{
    return ask->deadline > 0 && host_now() >= ask->deadline;
}

bool ask_take_overdue(const struct ask *ask, size_t index, struct usage usage, struct error *err)
{
    struct fault fault = {.kind = FAULT_QUESTION, .words = "the time for the search ran out"};
    struct answer answer = reply_fault_answer(fault, usage);
    return ask->take(ask->context, index, &answer, err);
}

void ask_report(const struct ask *ask, size_t answered, size_t running, long long tokens)
{
    if (ask->report)
        ask->report(ask->context, (struct ask_progress){answered, running, ask->count, tokens});
}
