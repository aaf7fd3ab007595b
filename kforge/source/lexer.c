#include "source/lexer.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RAW_DELIMITER = 16 };

struct lexer {
    const char *source;
    const char *at;   /* the next character; never at a line splice */
    const char *end;  /* just after the last character taken */
    const char *line; /* the start of the line that holds `counted` */
    const char *counted;
    int line_number;
    struct buffer text; /* of the token being read */
};

static size_t line_end_length(const char *at)
{
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

/* Like the compilers, this allows blanks between the backslash and the line's end. */
static const char *skip_splices(const char *at)
{
    while (*at == '\\') {
        const char *after = at + 1 + strspn(at + 1, " \t");
        if (!line_end_length(after))
            break;
        at = after + line_end_length(after);
    }
    return at;
}

static const char *after_character(const char *at)
{
    return at + (line_end_length(at) ? line_end_length(at) : *at != '\0');
}

static char peek(const struct lexer *lexer, size_t ahead)
{
    const char *at = lexer->at;
    for (; ahead; ahead--)
        at = skip_splices(after_character(at));
    return (char)(*at == '\r' ? '\n' : *at);
}

static bool next_is(const struct lexer *lexer, const char *text)
{
    for (size_t i = 0; text[i]; i++)
        if (peek(lexer, i) != text[i])
            return false;
    return true;
}

static bool at_line_end(const struct lexer *lexer)
{
    return !*lexer->at || line_end_length(lexer->at);
}

static void take(struct lexer *lexer, size_t count)
{
    for (; count && *lexer->at; count--) {
        buffer_putc(&lexer->text, peek(lexer, 0));
        lexer->end = after_character(lexer->at);
        lexer->at = skip_splices(lexer->end);
    }
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

static enum token_kind take_comment(struct lexer *lexer)
{
    bool block = peek(lexer, 1) == '*';
    take(lexer, 2);
    while (block ? *lexer->at && !next_is(lexer, "*/") : !at_line_end(lexer))
        take(lexer, 1);
    take(lexer, block ? 2 : 0);
    return TOKEN_COMMENT;
}

/* One that is never closed ends with its line, as the apostrophe in an #error does. */
static void take_quoted(struct lexer *lexer, char close, bool escapes)
{
    take(lexer, 1);
    while (!at_line_end(lexer) && *lexer->at != close)
        take(lexer, escapes && *lexer->at == '\\' ? 2 : 1);
    take(lexer, *lexer->at == close);
}

static enum token_kind take_literal(struct lexer *lexer)
{
    char quote = *lexer->at;
    take_quoted(lexer, quote, true);
    return quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
}

/* False, having taken nothing, if the quote opens no raw string. Splices do not apply in one. */
static bool take_raw_string(struct lexer *lexer)
{
    const char *delimiter = lexer->at + 1;
    size_t length = strcspn(delimiter, "() \\\t\r\n");
    if (length > LONGEST_RAW_DELIMITER || delimiter[length] != '(')
        return false;

    char close[LONGEST_RAW_DELIMITER + sizeof ")\""] = ")";
    memcpy(close + 1, delimiter, length);
    close[length + 1] = '"';
    const char *found = strstr(delimiter + length, close);
    lexer->end = found ? found + strlen(close) : delimiter + strlen(delimiter);
    for (; lexer->at < lexer->end; lexer->at = after_character(lexer->at))
        buffer_putc(&lexer->text, peek(lexer, 0));
    lexer->at = skip_splices(lexer->end);
    return true;
}

static enum token_kind take_name(struct lexer *lexer)
{
    while (is_name_character(*lexer->at))
        take(lexer, 1);
    if (*lexer->at != '"' && *lexer->at != '\'')
        return TOKEN_NAME;

    struct token prefix = {.text = buffer_text(&lexer->text)};
    if (*lexer->at == '"' && token_is_any(&prefix, "R LR uR UR u8R") && take_raw_string(lexer))
        return TOKEN_STRING;
    return token_is_any(&prefix, "L u U u8") ? take_literal(lexer) : TOKEN_NAME;
}

static enum token_kind take_number(struct lexer *lexer)
{
    for (;;) {
        char c = *lexer->at, next = peek(lexer, 1);
        bool signed_exponent = c && strchr("eEpP", c) && (next == '+' || next == '-');
        if (signed_exponent || (c == '\'' && is_name_character(next)))
            take(lexer, 2);
        else if (is_name_character(c) || c == '.')
            take(lexer, 1);
        else
            return TOKEN_NUMBER;
    }
}

static enum token_kind take_punctuation(struct lexer *lexer)
{
    static const char *const longest_first[] = {
        "<<<", ">>>", "<<=", ">>=", "<=>", "->*", "...", "::", "->", "++",
        "--",  "<<",  ">>",  "<=",  ">=",  "==",  "!=",  "&&", "||", "+=",
        "-=",  "*=",  "/=",  "%=",  "&=",  "|=",  "^=",  "##", ".*"};
    size_t length = 1;
    for (size_t i = 0; i < COUNT_OF(longest_first) && length == 1; i++)
        if (longest_first[i][0] == *lexer->at && next_is(lexer, longest_first[i]))
            length = strlen(longest_first[i]);
    take(lexer, length);
    return TOKEN_PUNCTUATION;
}

static enum token_kind take_token(struct lexer *lexer, bool starts_line, bool wants_header)
{
    char c = *lexer->at;
    if (next_is(lexer, "//") || next_is(lexer, "/*"))
        return take_comment(lexer);
    if (c == '#' && starts_line) {
        take(lexer, 1);
        return TOKEN_DIRECTIVE;
    }
    if (c == '<' && wants_header) {
        take_quoted(lexer, '>', false);
        return TOKEN_HEADER;
    }
    if (c == '"' || c == '\'')
        return take_literal(lexer);
    if (isdigit((unsigned char)(c == '.' ? peek(lexer, 1) : c)))
        return take_number(lexer);
    return is_name_character(c) ? take_name(lexer) : take_punctuation(lexer);
}

/* An empty token at the next character. */
static struct token start_token(struct lexer *lexer)
{
    while (lexer->counted < lexer->at) {
        bool ends_line = line_end_length(lexer->counted);
        lexer->counted = after_character(lexer->counted);
        if (ends_line) {
            lexer->line = lexer->counted;
            lexer->line_number++;
        }
    }
    return (struct token){.kind = TOKEN_DIRECTIVE_END,
                          .text = "",
                          .offset = (size_t)(lexer->at - lexer->source),
                          .line = lexer->line_number,
                          .column = (int)(lexer->at - lexer->line) + 1};
}

static struct token read_token(struct arena *arena, struct lexer *lexer, bool starts_line,
                               bool wants_header)
{
    struct token token = start_token(lexer);
    buffer_truncate(&lexer->text, 0);
    token.kind = take_token(lexer, starts_line, wants_header);
    token.text = arena_strdup(arena, buffer_text(&lexer->text));
    token.length = (size_t)(lexer->end - lexer->source) - token.offset;
    return token;
}

static void skip_blanks(struct lexer *lexer)
{
    while (*lexer->at && strchr(" \t\f\v", *lexer->at))
        lexer->at = skip_splices(lexer->at + 1);
}

static void split_line(struct arena *arena, struct lexer *lexer, bool comments,
                       struct tokens *tokens)
{
    struct token last = {0}, before_last = {0}; /* comments aside */
    bool directive = false;
    for (skip_blanks(lexer); !at_line_end(lexer); skip_blanks(lexer)) {
        bool wants_header =
            (before_last.kind == TOKEN_DIRECTIVE && token_is_any(&last, "include include_next")) ||
            (token_is(&last, "(") && token_is(&before_last, "__has_include"));
        struct token token = read_token(arena, lexer, !last.text, wants_header);
        directive |= token.kind == TOKEN_DIRECTIVE;
        if (token.kind != TOKEN_COMMENT) {
            before_last = last;
            last = token;
        }
        if (token.kind != TOKEN_COMMENT || comments)
            APPEND(arena, tokens->items, tokens->count, token);
    }
    if (directive)
        APPEND(arena, tokens->items, tokens->count, start_token(lexer));
}

size_t lexer_mark_length(const char *source)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text_starts(source, mark) ? strlen(mark) : 0;
}

static struct tokens split(struct arena *arena, const char *source, bool comments)
{
    const char *start = source + lexer_mark_length(source);
    struct lexer lexer = {.source = source, .line = start, .counted = start, .line_number = 1};
    struct tokens tokens = {.items = arena_alloc(arena, 1, sizeof *tokens.items)};
    for (lexer.at = skip_splices(start); *lexer.at;
         lexer.at = skip_splices(after_character(lexer.at)))
        split_line(arena, &lexer, comments, &tokens);
    buffer_free(&lexer.text);
    return tokens;
}

struct tokens lexer_split(struct arena *arena, const char *source)
{
    return split(arena, source, true);
}

struct tokens lexer_split_code(struct arena *arena, const char *source)
{
    return split(arena, source, false);
}

bool token_is(const struct token *token, const char *text)
{
    return token->text && text_equal(token->text, text);
}

bool token_is_any(const struct token *token, const char *words)
{
    const char *text = token->text;
    if (!text || !*text)
        return false;
    /* Most of a scan's time goes here, and most calls end with the first search. */
    for (const char *word = words; (word = strchr(word, *text)); word++) {
        if (word != words && word[-1] != ' ')
            continue;
        size_t same = 1;
        while (text[same] && text[same] == word[same] && word[same] != ' ')
            same++;
        if (!text[same] && (word[same] == ' ' || !word[same]))
            return true;
    }
    return false;
}
