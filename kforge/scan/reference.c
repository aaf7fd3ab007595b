#include "scan/reference.h"

#include "scan/key.h"
#include "scan/launcher.h"
#include "scan/layout.h"
#include "scan/pointers.h"
#include "scan/signature.h"
#include "scan/tuning.h"

#include <string.h>

bool context_open(struct arena *arena, struct sources *sources, const struct cflags *flags,
                  const struct source *source, struct context *context, struct error *err)
{
    enum language language;
    source_language(source->path, &language);
    *context = (struct context){.source = source, .flags = flags};
    if (!include_all(arena, sources, flags, source, &context->inlined, err))
        return false;
    view_open(arena, &context->inlined, language, flags->all, &context->view);
    if (context->view.preprocessed.macros.exhausted)
        return error_at(err, (struct location){.file = source->shown},
                        "the macros of this file expand too far to be read");
    slicer_open(arena, &context->inlined, &context->slicer);
    return true;
}

/* The first token of code after the comment; NULL if there is none. */
static const struct token *token_after(const struct comment *comment)
{
    const struct token *token = comment->source->code.items;
    size_t marker = comment->offset + strspn(comment->text, " \t");
    for (bool in_directive = false; token->text; token++) {
        in_directive |= token->kind == TOKEN_DIRECTIVE;
        if (!in_directive && token->offset > marker)
            return token;
        in_directive &= token->kind != TOKEN_DIRECTIVE_END;
    }
    return NULL;
}

/* Where the token is among the context's, by preference where it is compiled; else their count. */
static size_t position_of(const struct context *context, const struct source *source,
                          const struct token *token)
{
    const struct inlined *inlined = &context->inlined;
    size_t found = inlined->tokens.count;
    for (size_t at = 0; at < inlined->tokens.count; at++) {
        if (inlined->origins[at] == source && inlined->tokens.items[at].offset == token->offset) {
            found = at;
            if (context->view.preprocessed.selected[at])
                break;
        }
    }
    return found;
}

/* The function whose head the position is in, once macros are expanded; NULL if there is none. */
static const struct item *function_at(const struct view *view, size_t position)
{
    const struct placed_tokens *code = &view->preprocessed.code;
    size_t at = 0;
    while (at < code->tokens.count && code->positions[at] < position)
        at++;
    if (at == code->tokens.count)
        return NULL;
    const struct item *item = view->outline.items[outline_find(&view->outline, at)];
    return item->kind == ITEM_FUNCTION && at <= item->body ? item : NULL;
}

static bool is_state(const struct code *code, const struct item *item,
                     const struct declared *declared)
{
    return declared->kind == DECLARED_VARIABLE && !declared->constant &&
           code_find(code, item->specifiers, item->end, "__shared__") == item->end;
}

/* A copy of the reference has its own globals, which nothing in the user's program would set. */
static bool check_globals(struct view *view, const struct slice *slice,
                          const struct annotation *annotation, struct error *err)
{
    const struct code *code = &view->outline.code;
    struct strings privates = {0};
    for (size_t i = 0; i < view->outline.count; i++) {
        const struct item *item = view->outline.items[i];
        for (size_t n = 0; n < item->name_count; n++) {
            const char *name = code->tokens[item->names[n].name].text;
            if (!is_state(code, item, &item->names[n]) || !names_has(&slice->reached, name))
                continue;
            if (!mentions_find(annotation->privates, name))
                return error_at(
                    err, view_location(view, item->names[n].name),
                    "the reference at %s:%d reaches the mutable global '%s'; make it const or a "
                    "parameter, or add 'private %s' if the reference sets it up itself",
                    annotation->where.file, annotation->where.line, name, name);
            if (item->names[n].defined)
                strings_add(view->arena, &privates, name);
        }
    }
    for (size_t i = 0; i < annotation->privates.count; i++) {
        const struct mention *mention = &annotation->privates.items[i];
        if (!strings_has(privates, mention->name))
            return error_at(err, mention->where,
                            "'%s' is no mutable global that the reference reaches and that this "
                            "file or its headers define",
                            mention->name);
    }
    return true;
}

/* A function in a CUDA file gets device pointers, so one that reads them itself would crash. */
static bool check_host_access(const struct view *view, const struct slice *slice,
                              const struct kernel *kernel, struct error *err)
{
    const struct code *code = &view->outline.code;
    if (view->language != LANGUAGE_CUDA || names_has(&slice->reached, "__global__") ||
        names_has(&slice->reached, "__device__"))
        return true;
    struct names pointers = {0}; /* the buffers, and what `*p = buffer + i` makes of them */
    for (size_t i = 0; i < kernel->param_count; i++)
        if (param_is_buffer(&kernel->params[i]))
            names_add(view->arena, &pointers, kernel->params[i].name);
    for (size_t at = view->function->body + 1; at < view->function->end; at++) {
        if (!names_has(&pointers, code->tokens[at].text))
            continue;
        if (code_is(code, at - 1, "=") && code_is(code, at - 3, "*") &&
            code_is(code, at + 1, "+ ;"))
            names_add(view->arena, &pointers, code->tokens[at - 2].text);
        if (code_is(code, at + 1, "[") && !code_is(code, at - 1, "& . -> ( sizeof"))
            return error_at(err, view_location(view, at),
                            "'%s' is used on the host, but in a CUDA file it is device memory; "
                            "move plain code to a .c or .cpp file",
                            code->tokens[at].text);
    }
    return true;
}

static bool cut(struct arena *arena, struct context *context, const struct annotation *annotation,
                size_t position, struct kernel *kernel, struct error *err)
{
    struct view *view = &context->view;
    struct arena *scratch = view->arena;
    struct strings seeds = {0};
    strings_add(scratch, &seeds, kernel->function);
    strings_add(scratch, &seeds, kernel->added);
    strings_add(scratch, &seeds, kernel->inputs ? kernel->inputs : "");
    for (size_t i = 0; i < kernel->flags.count; i++)
        if (text_starts(kernel->flags.items[i], "-D") && strchr(kernel->flags.items[i], '='))
            strings_add(scratch, &seeds, strchr(kernel->flags.items[i], '='));

    struct slice slice = slice_cut(scratch, &context->slicer, position, seeds);
    if (!check_globals(view, &slice, annotation, err) ||
        !check_host_access(view, &slice, kernel, err))
        return false;
    struct buffer text = {0};
    layout_print(&text, &slice);
    buffer_puts(&text, kernel->added);
    kernel->slice = buffer_finish(&text, arena);
    key_make(arena, &slice, context->flags->hashed, kernel);
    return true;
}

static bool describe(struct arena *arena, struct view *view, const struct annotation *annotation,
                     struct tuning *tuning, struct kernel *kernel, struct error *err)
{
    struct annotation plain;
    struct signature signature = {0};
    struct launch launch = {0};
    bool ok =
        signature_read(arena, view, annotation, &signature, kernel, err) &&
        tuning_read(tuning, &plain) &&
        contract_bind(arena, view, &plain, signature.is_global ? &launch : NULL, kernel, err) &&
        pointers_bind(arena, annotation, kernel, err);
    if (ok && signature.is_global) {
        tuning_keep_in_launch(tuning, &launch);
        launcher_add(arena, &launch, kernel, &signature.checks);
    }
    kernel->added = buffer_finish(&signature.checks, arena);
    kernel->name = annotation->name ? annotation->name : signature.name;
    return ok;
}

bool reference_read(struct arena *arena, struct context *context,
                    const struct annotation *annotation, struct kernel *kernel, struct error *err)
{
    struct view *view = &context->view;
    *kernel = (struct kernel){.where = annotation->where,
                              .language = view->language,
                              .path = context->source->path,
                              .file_hash = context->source->hash,
                              .flags = context->flags->all};
    const struct token *token = token_after(annotation->comment);
    size_t position = token ? position_of(context, annotation->comment->source, token) : 0;
    if (token && position == context->inlined.tokens.count)
        return error_at(err, annotation->context.where, "%s does not include this file",
                        context->source->shown);
    if (token && !view->preprocessed.selected[position])
        return true;

    view->function = token ? function_at(view, position) : NULL;
    view->arguments = annotation->template_arguments;
    view->lookups = 0;
    if (!view->function)
        return error_at(err, annotation->where,
                        "an annotation must stand directly above the definition of a function, "
                        "with its body, outside any class");
    struct tuning tuning = {
        .arena = arena, .view = view, .annotation = annotation, .kernel = kernel, .err = err};
    return describe(arena, view, annotation, &tuning, kernel, err) &&
           cut(arena, context, annotation, position, kernel, err) && tuning_open(&tuning);
}
