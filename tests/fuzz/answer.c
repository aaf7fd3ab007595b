/* A model's answer, read for ideas and for a program; and the input as each provider's stream of
 * events, which gives the same answer wherever the network splits it. */
#include "fuzz.h"

#include "model/ideas.h"
#include "model/program.h"
#include "provider/protocol.h"
#include "provider/sse.h"

static const char base[] = "int kf_f(float *x, int n)\n{\n    for (int i = 0; i < n; i++)\n"
                           "        x[i] += 1;\n    return 0;\n}\n";

static void check_ideas(struct arena *arena, const char *text)
{
    static const struct attempt partner;
    struct idea_request request = {.wanted = 3, .partner = &partner};
    ideas_read(arena, text, text_split(arena, "fma cp.async", " "), &request);
    REQUIRE(request.count <= request.wanted);
    for (size_t i = 0; i < request.count; i++) {
        const struct idea *idea = &request.ideas[i];
        REQUIRE(*idea->text && !strchr(idea->text, '\n') && idea->why && idea->shows);
    }
}

static void check_program(struct arena *arena, const struct answer *answer, const char *edited)
{
    struct draft draft = program_read(arena, answer, "kf_f", edited);
    REQUIRE(draft.how && (draft.fault ? *draft.fault : *draft.source));
}

static void check_answer(struct arena *arena, struct answer answer)
{
    REQUIRE(text_equal(answer.text, text_printable(arena, answer.text)));
    check_ideas(arena, answer.text);
    check_program(arena, &answer, base);
    check_program(arena, &answer, NULL);
}

struct stream {
    struct arena *arena;
    const struct protocol *protocol;
    struct reply reply;
};

static void read_event(void *context, const char *data)
{
    struct stream *stream = context;
    struct json *event = json_parse(data, strlen(data));
    if (event)
        protocol_read(stream->protocol, stream->arena, &stream->reply, event);
    json_free(event);
}

static struct answer finish(struct arena *arena, struct reply *reply)
{
    struct answer answer = reply_answer(arena, reply, reply->usage);
    reply_free(reply);
    return answer;
}

static struct answer read_stream(struct arena *arena, const struct protocol *protocol,
                                 const char *bytes, size_t length, size_t piece)
{
    struct stream stream = {.arena = arena, .protocol = protocol};
    struct sse sse = {.event = read_event, .context = &stream};
    for (size_t at = 0; at < length; at += piece)
        sse_feed(&sse, bytes + at, length - at < piece ? length - at : piece);
    sse_flush(&sse);
    read_event(&stream, buffer_text(&sse.stray));
    sse_free(&sse);
    return finish(arena, &stream.reply);
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    struct reply reply = {0};
    buffer_puts(&reply.text, input);
    reply_stop(&reply, length % 4 ? ANSWER_DONE : ANSWER_TRUNCATED, "");
    check_answer(arena, finish(arena, &reply));

    const struct protocol *protocols[] = {&openai_protocol, &anthropic_protocol, &gemini_protocol};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        struct answer whole = read_stream(arena, protocols[i], input, length, length);
        struct answer split = read_stream(arena, protocols[i], input, length, 1 + length % 7);
        REQUIRE(whole.stop == split.stop && text_equal(whole.text, split.text));
        check_answer(arena, whole);
    }
}
