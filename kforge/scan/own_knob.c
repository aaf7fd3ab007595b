#include "scan/own_knob.h"

#include "source/directive.h"

#include <string.h>

/* Copies a text, with some of its tokens replaced. */
struct editor {
    const char *text;
    const struct code *code;
    struct buffer out;
    size_t copied;
};

static void replace(struct editor *editor, size_t first, size_t last, const char *with)
{
    const struct token *tokens = editor->code->tokens;
    buffer_add(&editor->out, editor->text + editor->copied, tokens[first].offset - editor->copied);
    buffer_puts(&editor->out, with);
    editor->copied = tokens[last].offset + tokens[last].length;
}

static bool follows_type(const struct code *code, size_t at)
{
    return at && code_is_name(code, at - 1) &&
           !code_is(code, at - 1, "return else do case sizeof throw and or not");
}

static bool is_initialised(const struct code *code, size_t at, const char *name)
{
    if (at < 2 || !code_is(code, at, name) || !code_is(code, at + 1, "="))
        return false;
    if (code_is(code, at - 1, "{"))
        return code_is(code, at - 2, "enum") || (at > 2 && code_is(code, at - 3, "enum"));
    return follows_type(code, at) || code_is(code, at - 1, ",");
}

struct own_knob own_knob_find(struct arena *arena, const struct view *view,
                              const struct kernel *kernel, const struct mention *mention)
{
    const struct code *code = &view->outline.code;
    const char *name = mention->name;
    struct own_knob knob = {.mention = mention, .kind = KNOB_UNDEFINED, .macro = name};
    for (size_t at = 0; at < code->count; at++)
        if (is_initialised(code, at, name))
            knob.kind = KNOB_CONSTANT;
    if (names_has(&view->preprocessed.macros.by_name, name))
        knob.kind = KNOB_MACRO;
    if (kernel_param(kernel, name))
        knob.kind = KNOB_PARAMETER;
    if (knob.kind == KNOB_CONSTANT || knob.kind == KNOB_PARAMETER)
        knob.macro = arena_printf(arena, "tuned_%s", name);
    return knob;
}

/* Each of these three returns whether the code has a use for the knob. */
static bool open_macro(struct editor *editor, const char *name)
{
    const struct code *code = editor->code;
    bool used = false;
    for (size_t at = 0; at < code->count; at++) {
        const struct token *macro = directive_macro(&code->tokens[at]);
        if (macro && token_is(macro, name)) {
            size_t end = at + directive_length(&code->tokens[at]) - 1;
            replace(editor, at, end - 1, "");
            at = end;
        }
        used |= code_is(code, at, name);
    }
    return used;
}

static bool open_constant(struct editor *editor, const struct own_knob *knob)
{
    const struct code *code = editor->code;
    for (size_t at = 0; at < code->count; at = code_next(code, at)) {
        if (!is_initialised(code, at, knob->mention->name))
            continue;
        size_t end = code_find(code, at + 2, code->count, ", ; } )");
        replace(editor, at + 2, end - 1, knob->macro);
        at = end;
    }
    return editor->copied > 0;
}

/* The parameter gets another name, and a variable takes its place. */
static bool open_parameter(struct arena *arena, struct editor *editor,
                           const struct outline *outline, const struct kernel *kernel,
                           const struct own_knob *knob)
{
    const struct code *code = editor->code;
    const char *name = knob->mention->name;
    for (size_t i = 0; i < outline->count; i++) {
        const struct item *item = outline->items[i];
        if (item->kind != ITEM_FUNCTION || !item->name_count)
            continue;
        const char *function = arena_printf(arena, "%s%s", outline_qualifier(arena, outline, item),
                                            code->tokens[item->names->name].text);
        size_t close = code->closers[item->params];
        size_t at = code_find(code, item->params + 1, close, name);
        if (at == close || strlen(function) != strcspn(kernel->function, "<") ||
            !text_starts(kernel->function, function))
            continue;
        replace(editor, at, at, arena_printf(arena, "ignored_%s", name));
        replace(editor, item->body, item->body,
                arena_printf(arena, "{\n    %s %s = %s;", kernel_param(kernel, name)->spelling,
                             name, knob->macro));
    }
    return editor->copied > 0;
}

static bool is_declared(const struct code *code, const char *name)
{
    for (size_t at = 0; at < code->count; at = code_next(code, at))
        if (code_is(code, at, name) && follows_type(code, at))
            return true;
    return false;
}

static struct strings flags_without(struct arena *arena, struct strings flags, const char *macro)
{
    struct strings kept = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (!text_equal(arena_strndup(arena, flag, strcspn(flag, "=")),
                        arena_printf(arena, "-D%s", macro)))
            strings_add(arena, &kept, flag);
    }
    return kept;
}

bool own_knob_open(struct arena *arena, const struct own_knob *knob, struct kernel *open,
                   struct error *err)
{
    const char *name = knob->mention->name;
    struct arena *scratch = arena_new();
    struct outline outline = outline_read(scratch, lexer_split_code(scratch, open->slice));
    struct editor editor = {.text = open->slice, .code = &outline.code};
    bool unset = knob->kind == KNOB_UNDEFINED && is_declared(&outline.code, name);
    bool used = knob->kind == KNOB_CONSTANT ? open_constant(&editor, knob)
                : knob->kind == KNOB_PARAMETER
                    ? open_parameter(scratch, &editor, &outline, open, knob)
                    : open_macro(&editor, name);
    buffer_puts(&editor.out, open->slice + editor.copied);
    open->slice = buffer_finish(&editor.out, arena);
    open->flags = flags_without(arena, open->flags, knob->macro);
    arena_free(scratch);
    if (unset)
        return error_at(err, knob->mention->where,
                        "'%s' is not declared as '%s = VALUE', so there is no value to tune; make "
                        "it a macro, a constant or a parameter of the reference",
                        name, name);
    return used || error_at(err, knob->mention->where,
                            "the reference uses no macro, constant or parameter '%s'", name);
}
