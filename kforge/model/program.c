#include "model/program.h"

#include "model/edits.h"
#include "model/label.h"

#include <string.h>

enum { LONGEST_HOW = 300, LONGEST_PROGRAM = 512 * 1024 };

#define LANGUAGE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-0123456789 \t"

/* A last block that was never closed counts if the answer is whole. */
static struct strings fenced_blocks(struct arena *arena, const char *text, bool whole)
{
    struct strings blocks = {0};
    while ((text = strstr(text, "```"))) {
        const char *fence = arena_strndup(arena, text, strspn(text, "`"));
        text += strlen(fence);
        size_t language = strspn(text, LANGUAGE_LETTERS);
        if (text[language] == '\n')
            text += language + 1;
        const char *end = strstr(text, fence);
        if (end || whole)
            strings_add(arena, &blocks,
                        arena_strndup(arena, text, end ? (size_t)(end - text) : strlen(text)));
        if (!end)
            break;
        text = end + strspn(end, "`");
    }
    return blocks;
}

/* The last block with `word` in it, since a model may correct itself; but not a short one, which
 * is an example of a call. */
static const char *choose_block(struct strings blocks, const char *word)
{
    size_t longest = 0;
    const char *choice = NULL;
    for (size_t i = 0; i < blocks.count; i++) {
        size_t length = strlen(blocks.items[i]);
        if (!strstr(blocks.items[i], word) || 2 * length < longest)
            continue;
        longest = length > longest ? length : longest;
        choice = blocks.items[i];
    }
    return choice;
}

static const char *find_program(struct arena *arena, const struct answer *answer, const char *entry,
                                const char *base, struct error *err)
{
    bool whole = answer->stop == ANSWER_DONE, edits = edits_are_in(arena, answer->text);
    if (whole && edits && base)
        return edits_apply(arena, answer->text, base, err);

    struct strings blocks = fenced_blocks(arena, answer->text, whole);
    const char *program = edits ? NULL : choose_block(blocks, entry);
    if (program)
        return program;
    if (whole && !edits && !blocks.count && strstr(answer->text, entry) &&
        strchr(answer->text, '{'))
        return answer->text;

    if (answer->stop == ANSWER_TRUNCATED)
        (void)error_set(err, "the answer was cut off at the token limit; think less, and write a "
                             "shorter program");
    else if (!whole)
        (void)error_set(err, "there was no answer: %s", answer->reason);
    else if (edits)
        (void)error_set(err, "the answer holds edits, but there is no program to apply them to");
    else
        (void)error_set(err, "the answer holds no code block that defines %s", entry);
    return NULL;
}

static const char *find_how(struct arena *arena, const char *answer)
{
    struct strings lines = label_lines(arena, answer);
    for (size_t i = 0; i < lines.count; i++)
        if (label_value(lines.items[i], "how"))
            return label_tidy(arena, label_value(lines.items[i], "how"), LONGEST_HOW);
    return "";
}

struct draft program_read(struct arena *arena, const struct answer *answer, const char *entry,
                          const char *base)
{
    struct arena *scratch = arena_new();
    struct error why;
    struct draft draft = {.source = "", .tag = ""};
    draft.how = arena_strdup(arena, find_how(scratch, answer->text));
    const char *program = find_program(scratch, answer, entry, base, &why);
    if (!program)
        draft.fault = arena_strdup(arena, why.message);
    else if (strlen(program) > LONGEST_PROGRAM)
        draft.fault = arena_printf(arena, "the program is over %d bytes long", LONGEST_PROGRAM);
    else
        draft.source = arena_printf(arena, "%s\n", text_trim(scratch, program));
    arena_free(scratch);
    return draft;
}
