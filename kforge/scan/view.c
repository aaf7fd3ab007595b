#include "scan/view.h"

#include <string.h>

enum { MOST_LOOKUPS = 100000, DEEPEST_LOOKUP = 100 };

/* The "tag::" that may stand before an enumerator; otherwise "". */
static const char *tag_of(const struct view *view, const struct item *item,
                          const struct declared *declared)
{
    const struct declared *tag = item->names;
    return declared->kind == DECLARED_ENUMERATOR && tag->kind == DECLARED_TAG
               ? arena_printf(view->arena, "%s::", view->outline.code.tokens[tag->name].text)
               : "";
}

static void add_symbols(struct view *view, const struct item *item)
{
    const char *qualifier = outline_qualifier(view->arena, &view->outline, item);
    for (const struct declared *declared = item->names; declared < item->names + item->name_count;
         declared++) {
        if (!declared->defined)
            continue;
        const char *name = view->outline.code.tokens[declared->name].text;
        struct symbol *symbol = arena_alloc(view->arena, 1, sizeof *symbol);
        *symbol = (struct symbol){
            item, declared, arena_printf(view->arena, "%s%s", qualifier, name),
            arena_printf(view->arena, "%s%s%s", qualifier, tag_of(view, item, declared), name),
            names_get(&view->symbols, name)};
        names_put(view->arena, &view->symbols, name, symbol);
    }
}

void view_open(struct arena *arena, const struct inlined *inlined, enum language language,
               struct strings flags, struct view *view)
{
    *view = (struct view){.arena = arena, .language = language, .inlined = inlined};
    view->preprocessed = preprocess(arena, inlined->tokens, language, flags);
    view->outline = outline_read(arena, view->preprocessed.code.tokens);
    for (size_t i = 0; i < view->outline.count; i++)
        if (view->outline.items[i]->name_count)
            add_symbols(view, view->outline.items[i]);
}

static bool is_wanted(const struct symbol *symbol, const struct item *from, unsigned kinds)
{
    enum declared_kind kind = symbol->declared->kind;
    bool any_place = kind == DECLARED_FUNCTION || kind == DECLARED_TAG;
    return (kinds & 1U << kind) && (any_place || symbol->item->first <= from->first);
}

const struct symbol *view_find(struct view *view, const struct item *from, const char *name,
                               unsigned kinds)
{
    const char *last = strrchr(name, ':');
    const char *scope = outline_qualifier(view->arena, &view->outline, from);
    const struct symbol *nearest = NULL, *other = NULL;
    size_t others = 0;
    for (const struct symbol *symbol = names_get(&view->symbols, last ? last + 1 : name); symbol;
         symbol = symbol->earlier) {
        const char *whole = text_ends(symbol->qualified, name) ? symbol->qualified : symbol->tagged;
        if (!is_wanted(symbol, from, kinds) || !text_ends(whole, name))
            continue;
        size_t length = strlen(symbol->qualified);
        if (strncmp(whole, scope, strlen(whole) - strlen(name)) != 0) {
            other = symbol; /* in reach through `using`, if at all */
            others++;
        } else if (!nearest || length >= strlen(nearest->qualified)) {
            nearest = symbol;
        }
    }
    return nearest || others != 1 ? nearest : other;
}

bool view_enter(struct view *view)
{
    if (view->depth == DEEPEST_LOOKUP || view->lookups == MOST_LOOKUPS)
        return false;
    view->lookups++;
    view->depth++;
    return true;
}

void view_leave(struct view *view)
{
    view->depth--;
}

struct code view_expand(struct view *view, const char *text)
{
    size_t position = view->preprocessed.code.positions[view->function->body];
    return code_read(view->arena, preprocess_text(&view->preprocessed.macros, text, position));
}

struct location view_location(const struct view *view, size_t at)
{
    return inlined_location(view->inlined, view->preprocessed.code.positions[at]);
}
