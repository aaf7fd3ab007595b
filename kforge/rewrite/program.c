#include "rewrite/program.h"

#include "kernel/knobs.h"
#include "kernel/unit.h"
#include "rewrite/parse.h"
#include "rewrite/print.h"
#include "source/directive.h"
#include "source/outline.h"
#include "source/preprocess.h"

#include <string.h>

enum { WIDTH = 100 };

/* One item of the top level, with the blanks and comments before it. */
struct piece {
    const char *before, *text;
    const char *function; /* the name of the one that it defines or declares, or NULL */
    bool defines;
};

struct reading {
    struct program *program;
    struct outline outline;
    struct macros macros; /* those that are no constants */
    const bool *selected; /* by token */
};

static struct tokens tokens_between(const struct reading *reading, size_t first, size_t end)
{
    return (struct tokens){(struct token *)reading->outline.code.tokens + first, end - first};
}

/* Whether the directive is a conditional that the file and its flags alone decide. Where the
 * reference's own knobs are open, any may depend on them. */
static bool is_decided(const struct kernel *kernel, const struct token *directive)
{
    if (kernel && kernel->tuning && !kernel->open)
        return false;
    for (size_t i = 2; i < directive_length(directive); i++)
        if (text_starts(directive[i].text, "_") || text_starts(directive[i].text, "CUDA") ||
            text_starts(directive[i].text, "KF_"))
            return false;
    return directive_branching(directive) != BRANCH_NONE;
}

/* Such conditionals are resolved. Other directives are kept as they are. */
static struct tokens expand(struct reading *reading, size_t first, size_t end)
{
    struct arena *arena = reading->program->arena;
    const struct token *tokens = reading->outline.code.tokens;
    struct tokens result = {0};
    for (size_t at = first; at < end;) {
        struct placed_tokens run = {0};
        for (; at < end && tokens[at].kind != TOKEN_DIRECTIVE; at++)
            if (reading->selected[at])
                placed_tokens_add(arena, &run, tokens[at], at);
        struct tokens expanded = macros_expand(&reading->macros, run).tokens;
        for (size_t i = 0; i < expanded.count; i++)
            APPEND(arena, result.items, result.count, expanded.items[i]);
        if (at == end)
            break;
        bool kept = directive_branching(&tokens[at]) == BRANCH_NONE
                        ? reading->selected[at]
                        : !is_decided(reading->program->kernel, &tokens[at]);
        for (size_t stop = at + directive_length(&tokens[at]); at < stop; at++)
            if (kept)
                APPEND(arena, result.items, result.count, tokens[at]);
    }
    return result;
}

/* A macro can stay a name if it is one operand, made of numbers and other constants. */
static struct node *constant_macro(const struct reading *reading, size_t at)
{
    const struct token *directive = &reading->outline.code.tokens[at];
    if (!directive_is(directive, "define") || !directive_macro(directive) ||
        directive_takes_arguments(directive))
        return NULL;
    struct program *program = reading->program;
    struct tokens body = tokens_between(reading, at + 3, at + directive_length(directive) - 1);
    int depth = 0;
    for (const struct token *token = body.items; token < body.items + body.count; token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if ((!depth && token + 1 < body.items + body.count) ||
            (token->kind == TOKEN_NAME && !names_has(&program->constants, token->text)))
            return NULL;
    }
    return parse_expression(program->arena, body, &program->types);
}

static void read_macros(struct reading *reading, struct tokens tokens)
{
    struct program *program = reading->program;
    for (size_t at = 0; at < tokens.count; at++) {
        const struct token *name = directive_macro(&tokens.items[at]);
        if (!name || !reading->selected[at])
            continue;
        struct node *value = constant_macro(reading, at);
        bool again = names_has(&program->constants, name->text);
        if (value || again)
            names_put(program->arena, &program->constants, name->text, again ? NULL : value);
        if (!value)
            macros_record(&reading->macros, &tokens.items[at], at);
    }
}

static void read_fields(struct reading *reading, const struct item *item)
{
    struct program *program = reading->program;
    const struct code *code = &reading->outline.code;
    size_t open = item->first;
    while (open < item->end && !token_is(&code->tokens[open], "{"))
        open++;
    const struct node *block =
        open < item->end && code->closers[open] < item->end
            ? parse_statements(program->arena, expand(reading, open + 1, code->closers[open]),
                               &program->types)
            : NULL;
    for (size_t i = 0; block && i < block->count; i++) {
        const struct node *field = block->kids[i];
        const char *known = names_get(&program->fields, field->text);
        bool agrees = field->count == 1 && (!known || text_equal(known, field->type));
        if (field->kind == NODE_DECLARE && strchr(field->type, '*'))
            names_add(program->arena, &program->fields, "*");
        if (field->kind == NODE_DECLARE)
            names_put(program->arena, &program->fields, field->text,
                      (char *)(agrees ? field->type : ""));
    }
}

static void read_declaration(struct reading *reading, const struct item *item)
{
    struct program *program = reading->program;
    struct arena *arena = program->arena;
    for (const struct declared *name = item->names; name < item->names + item->name_count; name++)
        if (name->kind == DECLARED_TYPEDEF || name->kind == DECLARED_TAG)
            names_add(arena, &program->types, reading->outline.code.tokens[name->name].text);

    read_fields(reading, item);
    const struct node *block =
        parse_statements(arena, expand(reading, item->first, item->end), &program->types);
    for (size_t i = 0; block && i < block->count; i++) {
        const struct node *node = block->kids[i];
        if (node->kind != NODE_DECLARE || node->count > 1)
            continue;
        if (text_starts(node->type, "typedef "))
            names_put(arena, &program->types, node->text, (char *)node->type + strlen("typedef "));
        else if (word_within(node->type, "const constexpr") && !strchr(node->type, '*'))
            names_put(arena, &program->constants, node->text,
                      names_has(&program->constants, node->text)
                          ? NULL
                          : node_cast(arena, node->type, node->kids[0]));
    }
}

struct scope {
    const char *name;
    const struct scope *outer;
};

/* Renames each local that hides another. False if its name stands where that cannot be followed. */
static bool unhide(const struct program *program, const struct function *function,
                   struct node *node, const struct scope *scope)
{
    for (size_t i = 0; i < node->count; i++) {
        struct node *kid = node->kids[i];
        if (kid->kind != NODE_DECLARE) {
            if (!unhide(program, function, kid, scope))
                return false;
            continue;
        }
        const struct scope *outer = scope;
        while (outer && !text_equal(outer->name, kid->text))
            outer = outer->outer;
        if (outer || function_param(function, kid->text)) {
            const char *hidden = kid->text;
            kid->text = function_fresh_name(program, function, hidden);
            node_rename(node, i, hidden, kid->text);
            struct node *rest = node_block(program->arena, node, i, node->count);
            rest->above = node->kind == NODE_FOR ? node->above : rest->above;
            if (node_mentions(rest, hidden))
                return false;
        }
        struct scope *inner = arena_alloc(program->arena, 1, sizeof *inner);
        *inner = (struct scope){kid->text, scope};
        scope = inner;
    }
    return true;
}

static char *print_signature(struct arena *arena, const struct function *function)
{
    struct buffer out = {0};
    buffer_printf(&out, "%s %s(", function->head, function->name);
    size_t line = 0;
    for (size_t i = 0; i < function->params->count; i++) {
        const char *param = print_expression(arena, function->params->kids[i]);
        bool full = out.length - line + strlen(param) + strlen(", )") > WIDTH;
        buffer_puts(&out, i ? "," : "");
        line = full ? out.length : line;
        buffer_printf(&out, "%s%s", full ? "\n    " : i ? " " : "", param);
    }
    buffer_puts(&out, function->params->count ? ")" : "void)");
    return buffer_finish(&out, arena);
}

static char *print_function(struct arena *arena, const struct function *function)
{
    return text_trim(arena, arena_printf(arena, "%s\n%s", print_signature(arena, function),
                                         print_statement(arena, function->body, 0)));
}

static void parse_function(struct reading *reading, const struct item *item,
                           struct function *function)
{
    struct arena *arena = reading->program->arena;
    struct names *types = &reading->program->types;
    const struct code *code = &reading->outline.code;
    size_t close = code->closers[item->params], end = code->closers[item->body];
    struct tokens head = expand(reading, item->first, item->params - 1);
    for (size_t i = 1; i < head.count; i++)
        if (token_is_any(&head.items[i - 1], "typename class"))
            names_add(arena, types, head.items[i].text);
    function->head = parse_spell(arena, head.items, head.count);
    if (close + 1 != item->body || end >= code->count || strchr(function->head, '#'))
        return;

    struct node *params = parse_parameters(arena, expand(reading, item->params + 1, close), types);
    struct node *body = parse_statements(arena, expand(reading, item->body + 1, end), types);
    if (!params || !body || reading->macros.exhausted ||
        !unhide(reading->program, &(struct function){.params = params, .body = body}, body, NULL))
        return;
    function->params = params;
    function->body = body;
    function->as_found = print_function(arena, function);
}

static void read_function(struct reading *reading, const struct item *item,
                          const struct piece *piece)
{
    struct program *program = reading->program;
    struct function *namesake = program_function(program, piece->function);
    struct function *function = arena_alloc(program->arena, 1, sizeof *function);
    *function = (struct function){.name = piece->function,
                                  .params = node_new(program->arena, NODE_LIST, "", NULL, NULL),
                                  .source = piece->text};
    parse_function(reading, item, function);
    if (namesake)
        namesake->body = function->body = NULL;
    APPEND(program->arena, program->functions, program->function_count, function);
}

static const char *function_name(const struct reading *reading, const struct item *item)
{
    bool plain = item->params && item->name_count == 1 && !item->is_operator &&
                 item->names->kind == DECLARED_FUNCTION && item->names->name + 1 == item->params;
    return plain ? reading->outline.code.tokens[item->names->name].text : NULL;
}

/* Where a variable hides a constant, the name's value would depend on the place. */
static void forget_hidden_constants(struct program *program, const struct function *function)
{
    struct arena *arena = program->arena;
    struct nodes variables = node_find(
        arena, node_new(arena, NODE_BLOCK, "", function->params, function->body), NODE_DECLARE);
    for (size_t i = 0; i < variables.count; i++)
        if (names_has(&program->constants, variables.items[i]->text))
            names_put(arena, &program->constants, variables.items[i]->text, NULL);
}

void program_load(struct program *program, const char *text, enum language language,
                  const char *entry, int stream_position)
{
    struct arena *arena = program->arena;
    program->language = language;
    program->entry = entry;
    program->stream_position = stream_position;
    program->functions = NULL;
    program->pieces = NULL;
    program->function_count = program->piece_count = 0;
    program->constants = program->types = program->fields = (struct names){0};

    struct tokens tokens = lexer_split_code(arena, text);
    const bool *selected = preprocess(arena, tokens, language, (struct strings){0}).selected;
    struct reading reading = {program, outline_read(arena, tokens), {.arena = arena}, selected};
    read_macros(&reading, tokens);
    for (size_t i = 0, done = 0; i < reading.outline.count; i++) {
        const struct item *item = reading.outline.items[i];
        const struct token *last = &tokens.items[item->end - 1];
        size_t start = tokens.items[item->first].offset, end = last->offset + last->length;
        struct piece piece = {arena_strndup(arena, text + done, start - done),
                              arena_strndup(arena, text + start, end - start),
                              selected[item->first] ? function_name(&reading, item) : NULL,
                              item->kind == ITEM_FUNCTION};
        if (piece.function && piece.defines)
            read_function(&reading, item, &piece);
        else if (item->kind == ITEM_DECLARATION && selected[item->first])
            read_declaration(&reading, item);
        APPEND(arena, program->pieces, program->piece_count, piece);
        done = end;
    }
    for (size_t i = 0; i < program->function_count; i++)
        forget_hidden_constants(program, program->functions[i]);
}

struct function *program_function(const struct program *program, const char *name)
{
    size_t end = strcspn(name, "<"), start = end;
    while (start && name[start - 1] != ':')
        start--;
    for (size_t i = 0; i < program->function_count && !text_starts(name, "std::"); i++) {
        struct function *function = program->functions[i];
        if (strlen(function->name) == end - start && text_starts(name + start, function->name))
            return function;
    }
    return NULL;
}

/* That header runs code at start-up, which no candidate may. This one has all but its streams. */
static const char *without_iostream(struct arena *arena, const char *text)
{
    static const char header[] = "<iostream>";
    for (const char *at; (at = strstr(text, header));)
        text = arena_printf(arena, "%.*s<istream>%s", (int)(at - text), text, at + strlen(header));
    return text;
}

static const char *piece_text(const struct program *program, const struct piece *piece)
{
    struct arena *arena = program->arena;
    const struct function *function =
        piece->function ? program_function(program, piece->function) : NULL;
    if (!function || !function->body)
        return piece->text;
    const char *printed = print_function(arena, function);
    if (text_equal(printed, function->as_found))
        return piece->text;
    return piece->defines ? printed : arena_printf(arena, "%s;", print_signature(arena, function));
}

/* Functions that nothing names are left out: the one that fills inputs may call anything. */
static const char **reached_texts(const struct program *program)
{
    struct arena *arena = program->arena;
    const char **texts = arena_alloc(arena, program->piece_count + 1, sizeof *texts);
    const struct function *entry = program_function(program, program->entry);
    struct names named = {0};
    names_add(arena, &named, entry ? entry->name : program->entry);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = program->piece_count; i--;) {
            const struct piece *piece = &program->pieces[i];
            if (texts[i] || (piece->function && !names_has(&named, piece->function)))
                continue;
            texts[i] = piece_text(program, piece);
            struct tokens tokens = lexer_split_code(arena, texts[i]);
            for (size_t at = 0; at < tokens.count; at++)
                grew |= names_add(arena, &named, tokens.items[at].text);
        }
    }
    return texts;
}

/* The slice may have made a macro of any ordinary name, so the parameters get new ones. */
static void write_adapter(struct buffer *out, const struct program *program)
{
    struct arena *arena = program->arena;
    bool gpu = program->arch.gpu;
    struct kernel kernel = *program->kernel;
    bool casts = !text_equal(kernel.function, KERNEL_LAUNCHER);
    struct strings arguments = {0};
    kernel.params = arena_alloc(arena, kernel.param_count, sizeof *kernel.params);
    for (size_t i = 0; i <= kernel.param_count; i++) {
        if ((int)i == program->stream_position)
            strings_add(arena, &arguments, "stream");
        if (i == kernel.param_count)
            break;
        struct param *param = &kernel.params[i];
        *param = program->kernel->params[i];
        param->name = arena_printf(arena, "%s_", param->name);
        strings_add(arena, &arguments,
                    casts && param->own_type
                        ? arena_printf(arena, "(%s)%s", param->own_type, param->name)
                        : param->name);
    }
    const char *call =
        arena_printf(arena, "%s(%s)", program->entry, strings_join(arena, arguments, ", "));
    buffer_printf(out, "\n\n%s\n{\n",
                  unit_declaration(arena, &kernel, unit_public_name(arena, &kernel, gpu), gpu));
    if (kernel.returns_status)
        buffer_printf(out, "    return %s;\n}\n", call);
    else
        buffer_printf(out, "    %s;\n    return %s;\n}\n", call, gpu ? "cudaGetLastError()" : "0");
}

char *program_code(const struct program *program)
{
    struct buffer out = {0};
    const char **texts = reached_texts(program);
    for (size_t i = 0; i < program->piece_count; i++)
        if (texts[i])
            buffer_printf(&out, "%s%s", program->pieces[i].before, texts[i]);
    return buffer_finish(&out, program->arena);
}

char *program_write(const struct program *program)
{
    struct arena *arena = program->arena;
    struct buffer out = {0};
    for (size_t i = 0; i < program->knobs.count; i++)
        buffer_printf(&out, "%s\n%s", program->knobs.items[i],
                      i + 1 == program->knobs.count ? "\n" : "");
    for (size_t i = 0; i < program->prelude.count; i++)
        buffer_printf(&out, "%s\n\n", text_trim(arena, program->prelude.items[i]));
    buffer_puts(&out, without_iostream(arena, program_code(program)));
    const char *includes = unit_includes(arena, program->kernel, program->arch.gpu);
    if (*includes)
        buffer_printf(&out, "\n\n%s", text_trim(arena, includes));
    write_adapter(&out, program);
    return buffer_finish(&out, arena);
}

bool program_wants(const struct program *program, const char *rewrite)
{
    return strings_has(program->plan, rewrite);
}

void program_knob(struct program *program, const char *name, const char *values)
{
    struct arena *arena = program->arena;
    const char *start = arena_printf(arena, "// tune %s=", name);
    size_t room = KNOBS_MOST_SETTINGS;
    for (size_t i = 0; i < program->knobs.count; i++) {
        const char *line = program->knobs.items[i];
        if (text_starts(line, start))
            return;
        room /= text_starts(line, "// tune ") ? text_split(arena, line, ",").count : 1;
    }
    struct strings kept = text_split(arena, values, ",");
    kept.count = kept.count <= room ? kept.count : room + !room;
    strings_add(arena, &program->knobs,
                arena_printf(arena, "%s%s", start, strings_join(arena, kept, ",")));
}

void program_require(struct program *program, const char *condition)
{
    strings_add_once(program->arena, &program->knobs,
                     arena_printf(program->arena, "// require %s", condition));
}

void program_prelude(struct program *program, const char *text)
{
    strings_add_once(program->arena, &program->prelude, text);
}

struct node *program_expression(const struct program *program, const char *format, ...)
{
    struct arena *arena = program->arena;
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);
    struct node *node = parse_expression(arena, lexer_split_code(arena, text), &program->types);
    return node ? node : node_new(arena, NODE_TEXT, arena_printf(arena, "(%s)", text), NULL, NULL);
}

struct node *program_statement(const struct program *program, const char *format, ...)
{
    struct arena *arena = program->arena;
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);
    struct node *block = parse_statements(arena, lexer_split_code(arena, text), &program->types);
    if (!block)
        return node_new(arena, NODE_TEXT, text, NULL, NULL);
    return block->count == 1 ? block->kids[0] : block;
}

static struct node *find_named(struct node *const *nodes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(nodes[i]->text, name))
            return nodes[i];
    return NULL;
}

struct node *function_param(const struct function *function, const char *name)
{
    return find_named(function->params->kids, function->params->count, name);
}

struct node *function_variable(const struct program *program, const struct function *function,
                               const char *name)
{
    struct node *param = function_param(function, name);
    if (param)
        return param;
    struct nodes locals = node_find(program->arena, function->body, NODE_DECLARE);
    return find_named(locals.items, locals.count, name);
}

const char *function_fresh_name(const struct program *program, const struct function *function,
                                const char *stem)
{
    const char *name = stem;
    for (int number = 2; node_mentions(function->body, name) || function_param(function, name) ||
                         names_has(&program->constants, name);
         number++)
        name = arena_printf(program->arena, "%s_%d", stem, number);
    return name;
}
