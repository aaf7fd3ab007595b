/* Tokens stand in order inside the text, and line ends do not change them. Whatever they are, the
 * outline's items cover them and the preprocessor ends. */
#include "fuzz.h"

#include "source/directive.h"
#include "source/outline.h"
#include "source/preprocess.h"

static void check_places(struct tokens tokens, size_t length)
{
    for (size_t i = 0, end = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        REQUIRE(token->offset >= end && token->line >= 1 && token->column >= 1);
        REQUIRE((size_t)token->column - 1 <= token->offset);
        end = token->offset + token->length;
        REQUIRE(end <= length);
    }
    REQUIRE(!tokens.items[tokens.count].text);
}

static void check_crlf(struct arena *arena, const char *text, struct tokens tokens)
{
    struct buffer crlf = {0};
    for (; *text; text++)
        buffer_add(&crlf, *text == '\n' ? "\r\n" : text, 1 + (*text == '\n'));
    struct tokens others = lexer_split(arena, buffer_finish(&crlf, arena));
    REQUIRE(others.count == tokens.count);
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.items[i], *other = &others.items[i];
        REQUIRE(token->kind == other->kind && token->line == other->line);
        REQUIRE(text_equal(token->text, other->text));
    }
}

static void check_outline(struct arena *arena, struct tokens code)
{
    struct outline outline = outline_read(arena, code);
    size_t end = 0;
    for (size_t i = 0; i < outline.count; i++) {
        REQUIRE(outline.items[i]->first == end && outline.items[i]->end > end);
        end = outline.items[i]->end;
    }
    REQUIRE(end == code.count);
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    struct tokens tokens = lexer_split(arena, input);
    check_places(tokens, length);
    if (!strchr(input, '\r'))
        check_crlf(arena, input, tokens);

    struct tokens code = directive_drop_disabled(arena, lexer_split_code(arena, input));
    check_outline(arena, code);
    check_outline(arena, preprocess(arena, code, LANGUAGE_CUDA, (struct strings){0}).code.tokens);
}
