#include "emit/bodies.h"

#include "base/buffer.h"
#include "source/directive.h"

#include <string.h>

/* What the tokens since the last ';', '{' or '}' say about the declaration that they begin. */
struct head {
    bool device, needed;
    bool initialiser; /* an '=' has come: any braces hold a value, or a lambda */
    bool parameters;  /* a function's list of them has come */
    bool members;     /* a constructor's ':' has come */
    int parentheses, angles;
};

static void read_name(struct head *head, const struct token *token)
{
    head->device |= token_is_any(token, "__global__ __device__");
    head->needed |= token_is_any(token, "__host__ constexpr consteval auto");
}

static void read_punctuation(struct head *head, const struct token *token,
                             const struct token *before)
{
    if (token_is(token, "<") && (head->angles || token_is(before, "template")))
        head->angles++;
    else if (head->angles && token_is_any(token, "> >> >>>"))
        head->angles -= (int)strlen(token->text);
    else if (!head->angles && token_is(token, "=") && !token_is(before, "operator"))
        head->initialiser = true;
    else if (head->parameters && token_is(token, ":"))
        head->members = true;
    else if (token_is(token, "(") &&
             !token_is_any(before, "alignas __align__ __attribute__ decltype"))
        head->parameters = true;
}

static void read_head(struct head *head, const struct token *token, const struct token *before)
{
    if (!head->parentheses && token->kind == TOKEN_NAME)
        read_name(head, token);
    else if (!head->parentheses)
        read_punctuation(head, token, before);
    head->parentheses += token_is_any(token, "( [") - token_is_any(token, ") ]");
}

/* The '}' for this '{', or NULL. `plain`: directives between them can stand inside an #if. */
static const struct token *find_close(const struct token *open, bool *plain)
{
    int braces = 0, conditionals = 0;
    *plain = true;
    for (const struct token *token = open; token->text; token++) {
        if (token->kind == TOKEN_DIRECTIVE) {
            enum branching branching = directive_branching(token);
            *plain &= !directive_is(token, "define undef include") &&
                      (conditionals || branching == BRANCH_NONE || branching == BRANCH_OPEN);
            conditionals += (branching == BRANCH_OPEN) - (branching == BRANCH_CLOSE);
            token += directive_length(token) - 1;
        } else if (!(braces += token_is(token, "{") - token_is(token, "}"))) {
            *plain &= !conditionals;
            return token;
        }
    }
    return NULL;
}

struct copier {
    const char *text;
    size_t copied;
    struct buffer out;
};

static void copy_up_to(struct copier *copier, size_t offset)
{
    buffer_add(&copier->out, copier->text + copier->copied, offset - copier->copied);
    copier->copied = offset;
}

/* Puts whole lines in at `offset`, without a blank one where the text has a line end there. */
static void insert_lines(struct copier *copier, size_t offset, const char *lines)
{
    const char *text = copier->text;
    size_t start = offset;
    while (start > copier->copied && text[start - 1] == ' ')
        start--;
    /* After a backslash, a line end does not end the line. */
    bool fresh = start > 1 && text[start - 1] == '\n' && !strchr("\\\r", text[start - 2]);
    copy_up_to(copier, fresh ? start : offset);
    buffer_printf(&copier->out, "%s%s%s", fresh ? "" : "\n", lines,
                  text[copier->copied] == '\n' ? "" : "\n");
}

/* Returns the last token that it has dealt with. */
static const struct token *take_brace(struct copier *copier, struct head *head,
                                      const struct token *open, const struct token *before)
{
    bool plain, value = head->parentheses || head->initialiser ||
                        (head->members && !token_is_any(before, ") } ..."));
    bool function = head->parameters && head->device;
    const struct token *close = value || function ? find_close(open, &plain) : NULL;
    if (close && !value && plain && !head->needed && close > open + 1) {
        insert_lines(copier, open->offset + open->length, "#if KFORGE_BODY");
        insert_lines(copier, close->offset, "#else\n    KFORGE_NO_BODY\n#endif");
    }
    if (!value)
        *head = (struct head){0};
    return close ? close : open;
}

char *bodies_fence(struct arena *arena, const char *text)
{
    struct tokens tokens = lexer_split_code(arena, text);
    struct copier copier = {.text = text};
    struct head head = {0};
    const struct token *end = tokens.items + tokens.count, *before = end;
    for (const struct token *token = tokens.items; token < end; token++) {
        if (token->kind == TOKEN_DIRECTIVE) {
            token += directive_length(token) - 1;
            continue;
        }
        if (token_is(token, "{"))
            token = take_brace(&copier, &head, token, before);
        else if (token_is(token, "}") || (token_is(token, ";") && !head.parentheses))
            head = (struct head){0};
        else
            read_head(&head, token, before);
        before = token;
    }
    copy_up_to(&copier, strlen(text));
    return buffer_finish(&copier.out, arena);
}
