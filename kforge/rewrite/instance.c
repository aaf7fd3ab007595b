#include "rewrite/instance.h"

#include "rewrite/effects.h"
#include "rewrite/value.h"

#include <ctype.h>
#include <string.h>

/* "template<typename T, int N> __global__ void" */
struct template
{
    struct function *function;
    struct strings params; /* each as it is declared */
    const char *head;      /* what follows them */
    struct strings arguments;
};

static const char *last_word(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space ? space + 1 : text;
}

static bool is_type(const char *param)
{
    return word_within(param, "typename class");
}

static struct strings in_angles(struct arena *arena, const char *text)
{
    const char *open = strchr(text, '<'), *close = strchr(text, '>');
    struct strings parts = {0};
    if (open && close > open)
        parts = text_split(arena, arena_strndup(arena, open + 1, (size_t)(close - open - 1)), ",");
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] = text_trim(arena, parts.items[i]);
    return parts;
}

static bool read_template(struct arena *arena, struct function *function, struct template *template)
{
    const char *head = function->head;
    if (!function->body || !text_starts(head, "template<") || strpbrk(head, "=.") ||
        strchr(head, '<') != strrchr(head, '<') || !strchr(head, '>'))
        return false;
    *template = (struct template){
        function, in_angles(arena, head), text_trim(arena, strchr(head, '>') + 1), {0}};
    return template->params.count;
}

/* From the first argument that is a variable, for a parameter that is the type or points to it. */
static const char *deduce(const struct program *program, const struct template *template,
                          const struct function *caller, const struct node *call, const char *type)
{
    const struct node *params = template->function->params;
    size_t first = call->kind == NODE_LAUNCH ? LAUNCH_ARGUMENTS : 0;
    for (size_t i = 0; i < params->count && first + i < call->count; i++) {
        const struct node *argument = call->kids[first + i];
        const char *element = value_element_type(program, params->kids[i]);
        const char *name = element                       ? effects_base(program, caller, argument)
                           : argument->kind == NODE_NAME ? argument->text
                                                         : NULL;
        const struct node *variable = name ? function_variable(program, caller, name) : NULL;
        if (!variable || node_find(program->arena, argument, NODE_CAST).count ||
            word_within(variable->type, "auto") ||
            (element && !word_within(params->kids[i]->type, "const") &&
             word_within(variable->type, "const")))
            continue;
        if (element && text_equal(element, type))
            return value_element_type(program, variable);
        if (text_equal(value_plain_type(program, params->kids[i]->type), type) &&
            !effects_is_pointer(program, variable))
            return value_plain_type(program, variable->type);
    }
    return NULL;
}

static bool is_closed(const struct program *program, const char *param, const char *argument)
{
    long long value;
    if (is_type(param))
        return value_size_of_type(program, argument) && !word_within(argument, "const");
    return word_among(argument, "true false") ||
           (word_within(param, "int") && !word_within(param, "unsigned long") &&
            value_of(program, program_expression(program, "%s", argument), (struct bindings){0},
                     &value));
}

/* False unless the use has arguments that mean the same everywhere, and that the others have. */
static bool note_use(const struct program *program, struct template *template,
                     const struct function *caller, const struct node *use)
{
    struct strings arguments = in_angles(program->arena, use->text);
    for (size_t i = 0; i < template->params.count; i++) {
        const char *param = template->params.items[i];
        const char *argument = i < arguments.count ? arguments.items[i]
                               : caller ? deduce(program, template, caller, use, last_word(param))
                                        : NULL;
        if (!argument || !is_closed(program, param, argument))
            return false;
        if (i == template->arguments.count)
            strings_add(program->arena, &template->arguments, argument);
        if (!text_equal(argument, template->arguments.items[i]))
            return false;
    }
    return true;
}

static bool find_uses(const struct program *program, struct template *template, struct nodes *uses)
{
    struct arena *arena = program->arena;
    for (size_t i = 0; i < program->function_count; i++) {
        const struct function *caller = program->functions[i];
        if (!caller->body && word_within(caller->source, template->function->name))
            return false;
        struct nodes all = caller->body ? node_all(arena, caller->body) : (struct nodes){0};
        for (size_t at = 0; at < all.count; at++) {
            struct node *node = all.items[at];
            bool names =
                node->kind == NODE_CALL || node->kind == NODE_LAUNCH || node->kind == NODE_NAME;
            if (!names || program_function(program, node->text) != template->function)
                continue;
            if (node->kind == NODE_NAME || !note_use(program, template, caller, node))
                return false;
            APPEND(arena, uses->items, uses->count, node);
        }
    }
    return true;
}

static const char *with_word(struct arena *arena, const char *text, const char *word,
                             const char *value)
{
    struct buffer out = {0};
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        if (length == strlen(word) && text_starts(text, word))
            buffer_puts(&out, value);
        else
            buffer_add(&out, text, length + !length);
        text += length + !length;
    }
    return buffer_finish(&out, arena);
}

static void substitute(const struct program *program, struct node *node, const char *name,
                       const char *value)
{
    struct arena *arena = program->arena;
    for (size_t i = 0; i < node->count; i++)
        substitute(program, node->kids[i], name, value);
    node->type = with_word(arena, node->type, name, value);
    for (size_t i = 0; i < node->above.count; i++)
        node->above.items[i] = with_word(arena, node->above.items[i], name, value);
    if (node_is(node, NODE_NAME, name))
        *node = *program_expression(program, "%s", value);
    else if (node_is(node, NODE_CALL, name) && node->count < 2)
        *node = *node_cast(arena, value, node->count ? node->kids[0] : node_number(arena, 0));
    else if (node->kind != NODE_MEMBER)
        node->text = with_word(arena, node->text, name, value);
}

static bool instantiate(struct program *program, struct function *function)
{
    struct arena *arena = program->arena;
    struct template template;
    struct nodes uses = {0};
    bool is_entry = program_function(program, program->entry) == function;
    struct node *entry = node_name(arena, program->entry);
    if (!read_template(arena, function, &template) || !find_uses(program, &template, &uses) ||
        (is_entry ? !note_use(program, &template, NULL, entry) : !uses.count))
        return false;
    APPEND(arena, uses.items, uses.count, entry);
    for (size_t i = 0; i < uses.count; i++)
        uses.items[i]->text =
            arena_strndup(arena, uses.items[i]->text, strcspn(uses.items[i]->text, "<"));
    program->entry = is_entry ? entry->text : program->entry;
    function->head = template.head;
    for (size_t i = 0; i < template.params.count; i++) {
        const char *name = last_word(template.params.items[i]),
                   *value = template.arguments.items[i];
        function->head = with_word(arena, function->head, name, value);
        substitute(program, function->params, name, value);
        substitute(program, function->body, name, value);
    }
    return true;
}

/* A template's arguments may be known only once its callers are plain. */
void instance_templates(struct program *program)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = program->function_count; i--;)
            changed |= instantiate(program, program->functions[i]);
    }
}
