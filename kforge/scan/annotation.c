#include "scan/annotation.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_ANNOTATION = 64 * 1024,
    MOST_SHAPES = 256,
    MOST_EXTENTS = 16,
    NARROWEST_WRAP = 79, /* no formatter wraps a comment before this column */
};

struct parser {
    struct arena *arena;
    struct annotation *annotation;
    const char *at;
    const struct line *line; /* the one being read */
    const char *line_start;
    struct strings seen; /* of the lines that may stand only once */
    struct error *err;
};

struct line {
    const char *word;
    bool (*parse)(struct parser *parser);
    const char *example;
    bool once;
};

static const struct line *find_line(const char *word);

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\n");
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalpha((unsigned char)at[length]) || at[length] == '_' ||
           (length && isdigit((unsigned char)at[length])))
        length++;
    return length;
}

static const char *peek_word(const struct parser *parser)
{
    const char *at = skip_spaces(parser->at);
    return arena_strndup(parser->arena, at, word_length(at));
}

/* The character after the next word. */
static char after_word(const struct parser *parser)
{
    const char *at = skip_spaces(parser->at);
    return *skip_spaces(at + word_length(at));
}

static bool at_line_end(const char *at)
{
    at += strspn(at, " \t");
    return *at == '\n' || !*at;
}

static struct location here(const struct parser *parser)
{
    const char *next = skip_spaces(parser->at);
    return comment_location(parser->annotation->comment, *next ? next : parser->at);
}

/* Whether the line ends here because a formatter found no room in it for the next word. */
static bool was_wrapped(const struct parser *parser)
{
    size_t column = (size_t)comment_location(parser->annotation->comment, parser->at).column;
    return column + strcspn(skip_spaces(parser->at), " \n") > NARROWEST_WRAP;
}

static bool expected(struct parser *parser, const char *what)
{
    struct location where = at_line_end(parser->at)
                                ? comment_location(parser->annotation->comment, parser->at)
                                : here(parser);
    return error_at(parser->err, where, "expected %s, as in '%s'", what, parser->line->example);
}

static bool take(struct parser *parser, const char *text)
{
    const char *at = skip_spaces(parser->at);
    if (!text_starts(at, text) || (word_length(text) && word_length(at) != strlen(text)))
        return false;
    parser->at = at + strlen(text);
    return true;
}

static bool expect(struct parser *parser, const char *text)
{
    return take(parser, text) || expected(parser, arena_printf(parser->arena, "'%s'", text));
}

static bool parse_name(struct parser *parser, struct mention *mention)
{
    mention->where = here(parser);
    mention->name = peek_word(parser);
    return *mention->name ? take(parser, mention->name) : expected(parser, "a name");
}

static bool parse_expr(struct parser *parser, const struct expr **expr)
{
    struct location where = here(parser);
    if (!*skip_spaces(parser->at) || (at_line_end(parser->at) && find_line(peek_word(parser))))
        return expected(parser, "a value");
    parser->at = skip_spaces(parser->at);
    *expr = expr_parse_start(parser->arena, &parser->at, where, parser->err);
    return *expr != NULL;
}

/* The length of the floating literal at `at`, or 0. */
static size_t read_real(struct arena *arena, const char *at, double *real)
{
    const char *digits = at + (*at == '-' || *at == '+');
    if (!isdigit((unsigned char)digits[*digits == '.']))
        return 0;
    char *text = arena_strndup(arena, at, strcspn(at, " \t\n,")), *end = strstr(text, "..");
    if (end)
        *end = '\0';
    *real = strtod(text, &end);
    bool suffix = *end && strchr("fF", *end);
    *end = '\0';
    return strpbrk(text, strpbrk(text, "xX") ? "pP" : ".eE") ? strlen(text) + suffix : 0;
}

static bool parse_amount(struct parser *parser, struct amount *amount)
{
    *amount = (struct amount){.where = here(parser)};
    size_t length = read_real(parser->arena, skip_spaces(parser->at), &amount->real);
    if (!length)
        return parse_expr(parser, &amount->expr);
    parser->at = skip_spaces(parser->at) + length;
    if (!at_line_end(parser->at) && strchr("+-*/", *skip_spaces(parser->at)))
        return error_at(parser->err, amount->where,
                        "a floating value is a single literal, such as 0.125");
    return isfinite(amount->real) ||
           error_at(parser->err, amount->where, "this number is too large");
}

static bool parse_bounds(struct parser *parser, struct mention *mention)
{
    mention->has_range = true;
    if (!parse_amount(parser, &mention->low))
        return false;
    if (text_starts(skip_spaces(parser->at), "...") || !take(parser, ".."))
        return expected(parser, "two dots between the ends");
    return parse_amount(parser, &mention->high);
}

static bool parse_extent(struct parser *parser, struct mention *mention)
{
    const struct expr *extent;
    if (mention->rank == MOST_EXTENTS)
        return error_at(parser->err, here(parser), "there may be at most %d extents", MOST_EXTENTS);
    if (!parse_expr(parser, &extent))
        return false;
    APPEND(parser->arena, mention->extents, mention->rank, extent);
    return true;
}

/* A type of one word or of several such as `unsigned char`, or a template's integer argument. */
static bool parse_type(struct parser *parser, struct mention *mention)
{
    const char *start = skip_spaces(parser->at);
    const struct expr *expr;
    while (token_is_any(&(struct token){.text = peek_word(parser)},
                        "signed unsigned long short int char"))
        take(parser, peek_word(parser));
    if (parser->at <= start && !parse_expr(parser, &expr))
        return false;
    while (take(parser, "::"))
        take(parser, peek_word(parser));
    mention->text = arena_strndup(parser->arena, start, (size_t)(parser->at - start));
    return true;
}

/* Reads items, with or without commas between them, for as long as `sign` follows a name. Without
 * a sign they go on up to the line's end or the next line's word. */
static bool parse_list(struct parser *parser, struct mentions *list, char sign,
                       bool (*parse_rest)(struct parser *parser, struct mention *mention))
{
    if (!list->count)
        list->where = comment_location(parser->annotation->comment, parser->line_start);
    for (bool more = true; more;) {
        struct mention mention = {0};
        if (!parse_name(parser, &mention) || (sign == '=' && !expect(parser, "=")) ||
            (parse_rest && !parse_rest(parser, &mention)))
            return false;
        if (list != &parser->annotation->aliases && mentions_find(*list, mention.name))
            return error_at(parser->err, mention.where, "'%s' is given twice", mention.name);
        APPEND(parser->arena, list->items, list->count, mention);

        bool comma = take(parser, ",");
        const char *next = peek_word(parser);
        bool belongs = !find_line(next) &&
                       (comma || !at_line_end(parser->at) || (!sign && was_wrapped(parser)));
        more = *next && (belongs || (sign && after_word(parser) == sign));
    }
    return true;
}

static bool parse_buffer(struct parser *parser, struct mention *buffer)
{
    for (buffer->role = ROLE_IN; !text_equal(role_names[buffer->role], parser->line->word);)
        buffer->role++;
    if (*skip_spaces(parser->at) != '[')
        return expected(parser, arena_printf(parser->arena, "the extents of '%s'", buffer->name));
    while (take(parser, "["))
        if (!parse_extent(parser, buffer) || !expect(parser, "]"))
            return false;

    bool ok = true;
    while (ok && after_word(parser) != '[') {
        const char *word = peek_word(parser);
        if (!buffer->text && take(parser, "as"))
            ok = parse_type(parser, buffer);
        else if (!buffer->has_range && take(parser, "range"))
            ok = parse_bounds(parser, buffer);
        else if (*word && !find_line(word) && !at_line_end(parser->at))
            return error_at(parser->err, here(parser), "unexpected '%s' after a buffer%s", word,
                            annotation_suggest(parser->arena, word,
                                               text_split(parser->arena, "range", " "),
                                               "; 'as TYPE' and 'range LO..HI' may stand here"));
        else
            break;
    }
    return ok;
}

static bool parse_buffers(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->buffers, '[', parse_buffer);
}

static bool parse_value(struct parser *parser, struct mention *mention)
{
    return parse_amount(parser, &mention->low);
}

static bool parse_shape(struct parser *parser)
{
    struct annotation *annotation = parser->annotation;
    if (annotation->shape_count == MOST_SHAPES)
        return error_at(parser->err, here(parser), "a kernel may have at most %d shapes",
                        MOST_SHAPES);
    APPEND(parser->arena, annotation->shapes, annotation->shape_count, (struct mentions){0});
    return parse_list(parser, &annotation->shapes[annotation->shape_count - 1], '=', parse_value);
}

static bool parse_vary(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->varied, '=', parse_bounds);
}

static bool parse_fixed(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->fixed, '\0', NULL);
}

static bool parse_private(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->privates, '\0', NULL);
}

static bool parse_optional(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->optional, '\0', NULL);
}

static bool parse_aliased(struct parser *parser, struct mention *result)
{
    struct mention input;
    bool ok = parse_name(parser, &input);
    result->text = input.name;
    result->low.where = input.where;
    return ok;
}

static bool parse_alias(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->aliases, '=', parse_aliased);
}

static bool parse_template(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->template_arguments, '=', parse_type);
}

static bool parse_dimensions(struct parser *parser, struct mention *mention)
{
    /* `(n + 255) / 256` also starts with a bracket. */
    const char *start = parser->at;
    if (parse_extent(parser, mention))
        return true;
    parser->at = start;
    if (!take(parser, "("))
        return false;
    do {
        if (!parse_extent(parser, mention))
            return false;
    } while (take(parser, ","));
    return expect(parser, ")");
}

static bool parse_launch(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->launch, '=', parse_dimensions);
}

/* Whether a comma follows that parts two values, and not two knobs or two lines. */
static bool take_value_comma(struct parser *parser)
{
    struct parser after = *parser;
    if (!take(&after, ",") || !*skip_spaces(after.at) || find_line(peek_word(&after)) ||
        (*peek_word(&after) && after_word(&after) == '='))
        return false;
    *parser = after;
    return true;
}

static bool parse_choices(struct parser *parser, struct mention *knob)
{
    bool bracketed = take(parser, "[");
    do {
        struct amount value;
        if (!parse_amount(parser, &value))
            return false;
        if (!value.expr)
            return error_at(parser->err, value.where, "the values of a knob are integers");
        APPEND(parser->arena, knob->extents, knob->rank, value.expr);
    } while (take_value_comma(parser));
    return !bracketed || expect(parser, "]");
}

static bool parse_tune(struct parser *parser)
{
    return parse_list(parser, &parser->annotation->knobs, '=', parse_choices);
}

static bool parse_require(struct parser *parser)
{
    struct annotation *annotation = parser->annotation;
    const struct expr *expr;
    if (!parse_expr(parser, &expr))
        return false;
    APPEND(parser->arena, annotation->requirements, annotation->requirement_count, expr);
    return true;
}

static bool parse_precision(struct parser *parser)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(precision_names); i++) {
        parser->annotation->precision = (enum precision)i;
        if (take(parser, precision_names[i]))
            return true;
        strings_add(parser->arena, &names, precision_names[i]);
    }
    return error_at(parser->err, here(parser),
                    "the precision is one of %s; 'same' keeps that of the declared types",
                    strings_join(parser->arena, names, ", "));
}

static bool parse_tolerance(struct parser *parser)
{
    struct amount amount;
    if (!parse_amount(parser, &amount))
        return false;
    bool literal = !amount.expr || amount.expr->kind == EXPR_NUMBER;
    parser->annotation->tolerance = amount.expr ? (double)amount.expr->number : amount.real;
    return (literal && parser->annotation->tolerance >= 0 && parser->annotation->tolerance < 1) ||
           error_at(parser->err, amount.where,
                    "a tolerance is a relative error from 0 to below 1, as in '%s'",
                    parser->line->example);
}

static bool parse_deterministic(struct parser *parser)
{
    parser->annotation->deterministic = true;
    return true;
}

static bool parse_inputs(struct parser *parser)
{
    struct mention *inputs = &parser->annotation->inputs;
    bool ok = parse_name(parser, inputs);
    for (struct mention inner; ok && take(parser, "::");) {
        ok = parse_name(parser, &inner);
        inputs->name = arena_printf(parser->arena, "%s::%s", inputs->name, inner.name);
    }
    return ok;
}

static bool parse_context(struct parser *parser)
{
    struct mention *context = &parser->annotation->context;
    const char *start = skip_spaces(parser->at);
    if (!*start || (at_line_end(parser->at) && !was_wrapped(parser)))
        return expected(parser, "a file");
    context->where = here(parser);
    bool quoted = *start == '"';
    size_t length = strcspn(start + quoted, quoted ? "\"\n" : " \t\n");
    context->name = arena_strndup(parser->arena, start + quoted, length);
    parser->at = start + quoted + length;
    return !quoted || expect(parser, "\"");
}

static bool parse_line(struct parser *parser);

/* The end of the line other than a hint that starts at `at`; NULL if the text does not read as one.
 */
static const char *try_line(const struct parser *parser, const char *at)
{
    struct annotation annotation = *parser->annotation;
    struct error ignored;
    struct parser trial = {
        .arena = parser->arena, .annotation = &annotation, .at = at, .err = &ignored};
    const char *word = peek_word(&trial);
    if (!find_line(word) || text_equal(word, "hint") || !parse_line(&trial))
        return NULL;
    return !*skip_spaces(trial.at) || find_line(peek_word(&trial)) ? trial.at : NULL;
}

/* Whether a formatter has joined the next line to the hint. Where that line is all words, as
 * `fixed n` is, only a full stop or its alignment tells it from the hint's own. */
static bool is_joined_line(struct parser *parser)
{
    const char *start = skip_spaces(parser->at), *end = try_line(parser, start);
    if (!end)
        return false;
    const char *word = peek_word(parser);
    if (start + strcspn(start, "=[<>%.") < end || text_equal(word, "precision") ||
        parser->at[-1] == '.' ||
        (end > start + strlen(word) && text_starts(start + strlen(word), "  ")))
        return true;
    parser->annotation->swallowed = (struct mention){.name = word, .where = here(parser)};
    return false;
}

/* Whether a line that starts with a word such as `in` only has more words, up to the next such. */
static bool is_prose(const struct parser *parser, const char *line)
{
    struct parser ahead = *parser;
    if (text_equal(peek_word(parser), "hint") || try_line(parser, line))
        return false;
    do {
        const char *word = skip_spaces(ahead.at);
        ahead.at = word + strcspn(word, " \t\n");
        if (word + strcspn(word, "=[<>%0123456789") < ahead.at)
            return false;
    } while (!at_line_end(ahead.at) && !find_line(peek_word(&ahead)));
    return true;
}

/* A hint goes on in a line that is indented further, or that a formatter must have wrapped. One
 * that starts like an annotation line must stand right under the hint's text, or be plain prose. */
static bool hint_goes_on(const struct parser *parser, bool *reflowed)
{
    const char *next = skip_spaces(parser->at);
    int indent = here(parser).column -
                 comment_location(parser->annotation->comment, parser->line_start).column;
    *reflowed |= indent <= 0;
    if (!find_line(peek_word(parser)))
        return indent > 0 || was_wrapped(parser);
    return indent > (int)strlen("hint") || (was_wrapped(parser) && is_prose(parser, next));
}

static bool starts_its_line(const struct parser *parser)
{
    int before = comment_location(parser->annotation->comment, parser->line_start).column - 1;
    return skip_spaces(parser->line_start - before) == parser->line_start;
}

static bool parse_hint(struct parser *parser)
{
    if (!*skip_spaces(parser->at) || (at_line_end(parser->at) && !was_wrapped(parser)))
        return expected(parser, "some advice");
    struct strings words = {0};
    bool reflowed = !starts_its_line(parser);
    do {
        const char *word = skip_spaces(parser->at);
        parser->at = word + strcspn(word, " \t\n");
        strings_add(parser->arena, &words,
                    arena_strndup(parser->arena, word, (size_t)(parser->at - word)));
    } while (*skip_spaces(parser->at) &&
             (at_line_end(parser->at) ? hint_goes_on(parser, &reflowed)
                                      : !reflowed || !is_joined_line(parser)));
    strings_add(parser->arena, &parser->annotation->hints,
                text_printable(parser->arena, strings_join(parser->arena, words, " ")));
    return true;
}

static const struct line lines[] = {
    {"in", parse_buffers, "in x[rows][cols], index[n] range 0..rows-1", false},
    {"out", parse_buffers, "out y[rows][cols]", false},
    {"inout", parse_buffers, "inout y[n]", false},
    {"scratch", parse_buffers, "scratch partial[n]", false},
    {"shape", parse_shape, "shape rows=4096 eps=1e-5", false},
    {"vary", parse_vary, "vary rows=1..8192", false},
    {"fixed", parse_fixed, "fixed radius", false},
    {"require", parse_require, "require cols % 4 == 0", false},
    {"precision", parse_precision, "precision tf32", true},
    {"tolerance", parse_tolerance, "tolerance 1e-4", true},
    {"deterministic", parse_deterministic, "deterministic", true},
    {"optional", parse_optional, "optional bias", false},
    {"alias", parse_alias, "alias y=x", false},
    {"inputs", parse_inputs, "inputs make_graph", true},
    {"launch", parse_launch, "launch grid=(cdiv(n, 256)) block=(256)", true},
    {"template", parse_template, "template T=float", false},
    {"context", parse_context, "context main.cu", true},
    {"private", parse_private, "private table", false},
    {"hint", parse_hint, "hint most rows are zero", false},
    {"tune", parse_tune, "tune BLOCK=128,256 UNROLL=1,2,4", false},
};

static const struct line *find_line(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (text_equal(lines[i].word, word))
            return &lines[i];
    return NULL;
}

bool annotation_starts_line(const char *word)
{
    return find_line(word) != NULL;
}

static bool refuse_word(struct parser *parser, const char *word)
{
    struct arena *arena = parser->arena;
    if (!*word && parser->line)
        return error_at(parser->err, here(parser), "unexpected text; this line goes like '%s'",
                        parser->line->example);
    if (!*word)
        return error_at(
            parser->err, here(parser),
            "expected the kernel's name, of letters, digits and '_', as in '@kforge row_sum'");

    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        strings_add(arena, &words, lines[i].word);
    const char *meant = text_equal(word, "input")    ? "in"
                        : text_equal(word, "output") ? "out"
                                                     : NULL;
    return error_at(
        parser->err, here(parser), "'%s' starts no annotation line%s", word,
        meant ? arena_printf(arena, "; did you mean '%s'?", meant)
              : annotation_suggest(arena, word, words,
                                   "; put prose before '@kforge' or after an empty comment line"));
}

static bool parse_line(struct parser *parser)
{
    const char *word = peek_word(parser);
    const struct line *line = find_line(word);
    if (!line)
        return refuse_word(parser, word);
    if (line->once && strings_has(parser->seen, word))
        return error_at(parser->err, here(parser), "'%s' is given twice", word);
    if (line->once)
        strings_add(parser->arena, &parser->seen, word);
    APPEND(parser->arena, parser->annotation->words.items, parser->annotation->words.count,
           (struct mention){.name = word, .where = here(parser)});
    parser->line = line;
    parser->line_start = skip_spaces(parser->at);
    parser->at = parser->line_start + strlen(word);
    return line->parse(parser);
}

bool annotation_parse(struct arena *arena, const struct comment *comment,
                      struct annotation *annotation, struct error *err)
{
    struct parser parser = {
        .arena = arena, .annotation = annotation, .at = comment->text, .err = err};
    *annotation = (struct annotation){.comment = comment, .tolerance = -1};
    annotation->where = here(&parser);
    if (strlen(comment->text) > LONGEST_ANNOTATION)
        return error_at(err, annotation->where, "an annotation may have at most %d bytes",
                        LONGEST_ANNOTATION);

    take(&parser, "@kforge");
    const char *word = peek_word(&parser);
    bool alone = at_line_end(skip_spaces(parser.at) + strlen(word));
    if (!at_line_end(parser.at) && *word && (alone || !find_line(word))) {
        annotation->name = word;
        take(&parser, word);
    }
    while (*skip_spaces(parser.at))
        if (!parse_line(&parser))
            return false;
    return true;
}

const struct mention *mentions_find(struct mentions mentions, const char *name)
{
    for (size_t i = 0; i < mentions.count; i++)
        if (text_equal(mentions.items[i].name, name))
            return &mentions.items[i];
    return NULL;
}

const char *annotation_suggest(struct arena *arena, const char *word, struct strings choices,
                               const char *fallback)
{
    const char *closest = text_closest(word, choices);
    return closest && !text_equal(closest, word)
               ? arena_printf(arena, "; did you mean '%s'?", closest)
               : fallback;
}
