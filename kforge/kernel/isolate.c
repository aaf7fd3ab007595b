#include "kernel/isolate.h"

#include "kernel/library.h"
#include "source/directive.h"
#include "source/outline.h"
#include "source/preprocess.h"

struct plan {
    struct arena *arena;
    const struct isolation *isolation;
    struct names renamed;
    struct names pasted;  /* those of them that ## makes */
    struct names owners;  /* the text's own namespaces and types */
    struct names members; /* every name inside one of its types */
};

static void rename_name(struct plan *plan, const char *name)
{
    if (!text_starts(name, plan->isolation->prefix))
        names_add(plan->arena, &plan->renamed, name);
}

/* Whether a namespace of the text's own keeps the item apart already. */
static bool is_enclosed(const struct code *code, const struct item *item)
{
    bool c_linkage = item->is_extern, enclosed = false;
    for (const struct item *scope = item->scope; scope; scope = scope->scope) {
        c_linkage |= scope->is_extern && !enclosed;
        enclosed |=
            !scope->is_extern && (!scope->name_count ||
                                  !outline_is_library_namespace(&code->tokens[scope->names->name]));
    }
    return enclosed && !c_linkage;
}

static bool keeps_its_name(const struct plan *plan, const struct token *name)
{
    return plan->isolation->language != LANGUAGE_C &&
           (token_is(name, "operator") || library_overloads(name));
}

static bool has_word(const struct code *code, const struct item *item, const char *words)
{
    return code_find(code, item->specifiers, item->end, words) < item->end;
}

static bool needs_prefix(const struct plan *plan, const struct code *code, const struct item *item,
                         const struct declared *declared)
{
    bool is_c = plan->isolation->language == LANGUAGE_C;
    const struct token *name = &code->tokens[declared->name];
    switch (declared->kind) {
    case DECLARED_FUNCTION:
        return !item->is_static && !keeps_its_name(plan, name);
    case DECLARED_VARIABLE:
        return !item->is_static && (is_c || !declared->constant || item->is_extern ||
                                    item->is_template || has_word(code, item, "inline"));
    case DECLARED_TYPEDEF: /* one of a type without a tag gives the type its name */
        return !is_c && has_word(code, item, "{") && item->names->kind != DECLARED_TAG;
    case DECLARED_TAG:
        return !is_c;
    case DECLARED_NAMESPACE:
        return declared == item->names && !outline_is_library_namespace(name);
    default:
        return false;
    }
}

static void plan_names(struct plan *plan, const struct outline *outline)
{
    const struct code *code = &outline->code;
    for (size_t i = 0; i < outline->count; i++) {
        const struct item *item = outline->items[i];
        for (size_t n = 0; n < item->name_count; n++) {
            const struct declared *declared = &item->names[n];
            const struct token *name = &code->tokens[declared->name];
            if (!declared->defined || code_is_macro(code, declared->name))
                continue;
            if (declared->kind == DECLARED_TAG ||
                (declared->kind == DECLARED_NAMESPACE && !outline_is_library_namespace(name)))
                names_add(plan->arena, &plan->owners, name->text);
            if (!is_enclosed(code, item) && needs_prefix(plan, code, item, declared))
                rename_name(plan, name->text);
        }
    }
}

static void plan_members(struct plan *plan, const struct code *code)
{
    for (size_t at = 0; at < code->count; at++) {
        if (!code_is(code, at, "struct class union"))
            continue;
        size_t open = code_skip_attributes(code, at + 1);
        while (open < code->count && !code_is(code, open, "{ ; ( ) , > ="))
            open = code_skip_angles(code, open + 1);
        if (!code_is(code, open, "{"))
            continue;
        for (size_t i = open + 1; i < code->closers[open]; i = code_skip(code, i))
            names_add(plan->arena, &plan->members, code->tokens[i].text);
    }
}

/* A library's member may have the same name as one of ours: `block.sync()`, `cg::reduce`. */
static bool is_renamed(const struct plan *plan, const struct code *code, size_t at)
{
    const char *name = code->tokens[at].text;
    if (!code_is_name(code, at) || !names_has(&plan->renamed, name) ||
        names_has(&plan->pasted, name))
        return false;
    if (at < 2 || names_has(&plan->members, name))
        return true;
    if (code_is(code, at - 1, "::") && code_is_name(code, at - 2))
        return names_has(&plan->owners, code->tokens[at - 2].text) ||
               code_is_specifier(code, at - 2) ||
               code_is(code, at - 2, "return else using namespace");
    return !code_is(code, at - 1, ".") &&
           (!code_is(code, at - 1, "->") || code_is(code, at - 2, ")"));
}

/* A pragma's own words stand outside its brackets, or before a colon: `reduction(max : m)`. */
static bool is_pragma_word(const struct code *code, size_t at)
{
    long depth = 0;
    size_t first = at;
    for (; first && code->tokens[first].kind != TOKEN_DIRECTIVE; first--) {
        if (code->tokens[first].kind == TOKEN_DIRECTIVE_END || code_is(code, first, "; {"))
            return false;
        depth += code_is(code, first, "(") - code_is(code, first, ")");
    }
    return directive_is(&code->tokens[first], "pragma") &&
           (depth == 0 || code_is(code, at + 1, ":"));
}

static bool needs_static(const struct plan *plan, const struct code *code, const struct item *item,
                         const struct names *defined)
{
    if (!item->name_count || item->names->kind != DECLARED_FUNCTION || item->is_static ||
        is_enclosed(code, item))
        return false;
    /* Specialisations and instances take their linkage from the template. */
    if (item->is_template &&
        (!code_is(code, item->first + 1, "<") || code_is(code, item->first + 2, ">")))
        return false;
    const struct token *name = &code->tokens[item->names->name];
    return keeps_its_name(plan, name) && names_has(defined, name->text);
}

/* For each token, whether `static` goes before it. */
static bool *plan_statics(const struct plan *plan, const struct outline *outline,
                          const struct outline *expanded, const size_t *positions)
{
    const struct code *code = &outline->code;
    struct names defined = {0};
    bool *statics = arena_alloc(plan->arena, code->count + 1, sizeof *statics);
    for (size_t i = 0; i < outline->count; i++)
        if (outline->items[i]->kind == ITEM_FUNCTION && outline->items[i]->name_count)
            names_add(plan->arena, &defined, code->tokens[outline->items[i]->names->name].text);
    for (size_t i = 0; i < outline->count; i++)
        if (needs_static(plan, code, outline->items[i], &defined))
            statics[code_skip_attributes(code, outline->items[i]->specifiers)] = true;

    /* The linkage may be stated already, inside a macro. */
    for (size_t i = 0; i < expanded->count; i++) {
        const struct item *item = expanded->items[i];
        if (item->is_static || item->is_extern)
            statics[code_skip_attributes(
                code, outline->items[outline_find(outline, positions[item->first])]->specifiers)] =
                false;
    }
    return statics;
}

/* A name that ## puts together does not stand in the text whole, so a macro has to rename it. */
static void define_pasted(struct buffer *out, struct plan *plan, const struct code *expanded)
{
    for (const struct token *token = expanded->tokens; token->text; token++)
        if (token->pasted && names_has(&plan->renamed, token->text) &&
            names_add(plan->arena, &plan->pasted, token->text))
            buffer_printf(out, "#define %s %s%s\n", token->text, plan->isolation->prefix,
                          token->text);
    if (out->length)
        buffer_puts(out, "#line 1\n");
}

char *isolate(struct arena *arena, const char *text, const struct isolation *isolation)
{
    struct plan plan = {.arena = arena_new(), .isolation = isolation};
    struct tokens tokens = directive_drop_disabled(plan.arena, lexer_split_code(plan.arena, text));
    struct placed_tokens code =
        preprocess(plan.arena, tokens, isolation->language, isolation->flags).code;
    struct outline outline = outline_read(plan.arena, tokens);
    struct outline expanded = outline_read(plan.arena, code.tokens);
    if (isolation->also)
        rename_name(&plan, isolation->also);
    plan_names(&plan, &outline);
    plan_names(&plan, &expanded);
    plan_members(&plan, &outline.code);
    plan_members(&plan, &expanded.code);
    const bool *statics = plan_statics(&plan, &outline, &expanded, code.positions);

    struct buffer out = {0};
    define_pasted(&out, &plan, &expanded.code);
    size_t copied = lexer_mark_length(text);
    for (size_t at = 0; at < tokens.count; at++) {
        buffer_add(&out, text + copied, tokens.items[at].offset - copied);
        copied = tokens.items[at].offset;
        bool renamed = is_renamed(&plan, &outline.code, at) && !is_pragma_word(&outline.code, at);
        buffer_puts(&out, statics[at] ? "static " : "");
        buffer_puts(&out, renamed ? isolation->prefix : "");
    }
    buffer_puts(&out, text + copied);
    arena_free(plan.arena);
    return buffer_finish(&out, arena);
}
