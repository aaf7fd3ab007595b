#include "provider/reply.h"

#include "base/text.h"
#include "provider/keys.h"
#include "provider/thinking.h"

#include <string.h>

static bool needs_reason(enum answer_stop stop)
{
    return stop == ANSWER_REFUSED || stop == ANSWER_FAILED;
}

void reply_stop(struct reply *reply, enum answer_stop stop, const char *reason)
{
    reply->stopped = true;
    reply->stop = stop;
    if (needs_reason(stop) && !reply->reason.length)
        buffer_puts(&reply->reason, reason);
}

static bool output_was_counted(const struct reply *reply)
{
    return reply->stopped && reply->usage.output > 0;
}

long long reply_output_tokens(const struct reply *reply)
{
    long long estimate = provider_estimate_tokens(reply->text.length + reply->thinking);
    return output_was_counted(reply) || reply->usage.output > estimate ? reply->usage.output
                                                                       : estimate;
}

void reply_add_usage(const struct reply *reply, const struct question *question,
                     struct usage *total)
{
    struct usage used = reply->usage;
    used.output = reply_output_tokens(reply);
    if (!reply->stopped && !used.input && !used.output)
        return; /* it failed before the model began */

    used.estimated = !used.input || (used.output && !output_was_counted(reply));
    if (!used.input)
        used.input = provider_estimate_tokens(strlen(question->system) + strlen(question->user));

    /* A stated cost that left out an earlier try would be too low to stand for the whole. */
    total->priced = used.priced && (total->priced || !total->input);
    total->cost += used.cost;
    total->estimated = total->estimated || used.estimated;
    total->input += used.input;
    total->cached += used.cached;
    total->cache_write += used.cache_write;
    total->output += used.output;
}

static const char *with_plain_line_ends(struct arena *arena, const struct buffer *text)
{
    struct buffer plain = {0};
    size_t start = text_starts(buffer_text(text), "\xef\xbb\xbf") ? 3 : 0;
    for (size_t i = start; i < text->length; i++) {
        if (text->data[i] == '\r' && text->data[i + 1] != '\n')
            buffer_putc(&plain, '\n');
        else if (text->data[i] != '\r' && text->data[i] != '\0')
            buffer_putc(&plain, text->data[i]);
    }
    return buffer_finish(&plain, arena);
}

struct answer reply_answer(struct arena *arena, const struct reply *reply, struct usage usage)
{
    const char *text = thinking_strip(arena, with_plain_line_ends(arena, &reply->text));
    const char *reason = needs_reason(reply->stop) ? buffer_text(&reply->reason) : "";
    return (struct answer){
        .stop = reply->stop,
        .text = text_printable(arena, keys_redact(arena, text)),
        .reason = fault_new(arena, FAULT_NONE, reason).words,
        .usage = usage,
    };
}

struct answer reply_fault_answer(struct fault fault, struct usage usage)
{
    return (struct answer){
        .stop = fault.kind == FAULT_REFUSAL ? ANSWER_REFUSED : ANSWER_FAILED,
        .text = "",
        .reason = fault.words,
        .usage = usage,
    };
}

void reply_free(struct reply *reply)
{
    buffer_free(&reply->text);
    buffer_free(&reply->reason);
    *reply = (struct reply){0};
}
