#include "rules/pointer_cases.h"

static const char *lack_macro(struct arena *arena, const char *role)
{
    return arena_printf(arena, "MAY_LACK_%s", words_upper(arena, role));
}

static bool is_optional(const struct match *match, const char *role)
{
    for (size_t i = 0; i < match->form->buffer_count; i++)
        if (text_equal(match->form->buffers[i].name, role))
            return match->buffers[i]->optional;
    return false;
}

void pointer_cases_define(struct arena *arena, struct buffer *out, const char *body,
                          const struct match *match)
{
    struct strings roles = {0};
    const struct operation *operation = match->operation;
    for (const struct form *form = operation->forms;
         form < operation->forms + operation->form_count; form++)
        for (size_t i = 0; i < form->buffer_count; i++)
            strings_add_once(arena, &roles, form->buffers[i].name);
    for (size_t i = 0; i < roles.count; i++) {
        const char *macro = lack_macro(arena, roles.items[i]);
        if (words_has(body, macro))
            buffer_printf(out, "#define %s %d\n", macro, is_optional(match, roles.items[i]));
    }
}

/* Whether the code is the same for both forms. */
static bool is_blind_between(const char *body, const struct form *a, const struct form *b)
{
    for (size_t i = 0; i < a->choices.count; i++)
        if (a->choices.items[i].value != b->choices.items[i].value &&
            words_has(body, a->choices.items[i].name))
            return false;
    return true;
}

/* Whether another form makes this very call in place, with the same code. */
static bool works_in_place(struct arena *arena, const char *body, const struct match *match,
                           size_t result, size_t input)
{
    const struct form *form = match->form;
    struct replacements joined = {0};
    words_add(arena, &joined, form->buffers[result].name, form->buffers[input].name);
    const char *call = words_replace(arena, form->call, joined);
    for (size_t i = 0; i < match->operation->form_count; i++) {
        const struct form *other = &match->operation->forms[i];
        if (text_equal(other->call, call) && is_blind_between(body, form, other))
            return true;
    }
    return false;
}

void pointer_cases_decline(struct arena *arena, struct buffer *out, const char *body,
                           const struct kernel *kernel, const struct match *match,
                           struct replacements names)
{
    const struct form *form = match->form;
    struct strings cases = {0};
    for (size_t i = 0; i < form->buffer_count; i++) {
        const struct param *param = match->buffers[i];
        if (param->optional && !words_has(body, lack_macro(arena, form->buffers[i].name)))
            strings_add(arena, &cases,
                        arena_printf(arena, "!%s", words_replace(arena, param->name, names)));
        for (size_t j = 0; j < form->buffer_count; j++)
            if ((param->aliases & param_bit((size_t)(match->buffers[j] - kernel->params))) &&
                !works_in_place(arena, body, match, i, j))
                strings_add(arena, &cases,
                            arena_printf(arena, "(const void *)%s == (const void *)%s",
                                         words_replace(arena, param->name, names),
                                         words_replace(arena, match->buffers[j]->name, names)));
    }
    if (cases.count)
        buffer_printf(out, "    if (%s)\n        return %d; // the reference takes this call\n",
                      strings_join(arena, cases, " || "), KERNEL_DECLINED);
}
