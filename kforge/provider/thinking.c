#include "provider/thinking.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

static const struct tag {
    const char *opener, *closer;
} tags[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"[THINK]", "[/THINK]"},
    {"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
};

struct scan {
    struct buffer kept;
    bool line_start; /* only spaces so far on this line */
    bool fenced;
    bool met_tag;
};

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\n");
}

/* If thinking starts at `at`, where it ends. */
static const char *skip_opened(struct scan *scan, const struct tag *tag, const char *at)
{
    if (!text_starts(at, tag->opener))
        return NULL;
    scan->met_tag = true;
    if (scan->fenced || !scan->line_start)
        return NULL;
    const char *closer = strstr(at, tag->closer);
    return closer ? skip_space(closer + strlen(tag->closer)) : at + strlen(at);
}

/* If all before `at` was thinking, where the answer starts. Thinking may leave a fence open, so a
 * closer on a line of its own counts even there. */
static const char *skip_unopened(struct scan *scan, const struct tag *tag, const char *at)
{
    if (scan->met_tag || !text_starts(at, tag->closer))
        return NULL;
    const char *after = at + strlen(tag->closer);
    if (scan->fenced && !(scan->line_start && (*after == '\n' || !*after)))
        return NULL;
    buffer_free(&scan->kept);
    *scan = (struct scan){.line_start = true, .met_tag = true};
    return skip_space(after);
}

static const char *skip_thinking(struct scan *scan, const char *at)
{
    const char *after = NULL;
    for (size_t i = 0; i < COUNT_OF(tags) && !after; i++) {
        after = skip_opened(scan, &tags[i], at);
        if (!after)
            after = skip_unopened(scan, &tags[i], at);
    }
    return after;
}

char *thinking_strip(struct arena *arena, const char *text)
{
    struct scan scan = {.line_start = true};
    while (*text) {
        const char *after = skip_thinking(&scan, text);
        if (after) {
            text = after;
            continue;
        }
        if (scan.line_start && text_starts(text, "```"))
            scan.fenced = !scan.fenced;
        scan.line_start = *text == '\n' || (scan.line_start && (*text == ' ' || *text == '\t'));
        buffer_putc(&scan.kept, *text++);
    }
    return buffer_finish(&scan.kept, arena);
}
