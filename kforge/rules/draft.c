#include "rules/draft.h"

#include "kernel/knobs.h"
#include "kernel/unit.h"
#include "rules/pointer_cases.h"

#include <string.h>

/* What a recipe's `when` and `require` lines can use. */
static struct bindings known_names(struct arena *arena, const struct history *history,
                                   const struct match *match)
{
    struct measures known = {0};
    measures_add_contract(arena, &known, match->type, history->kernel->precision);
    measures_add_device(arena, &known, history->arch, &history->baseline.device);
    for (size_t i = 0; i < match->names.count; i++)
        bindings_add(arena, &known.values, match->names.items[i].name, match->names.items[i].value);
    return known.values;
}

bool draft_fits(struct arena *arena, const struct history *history, const struct method *method,
                const struct match *match, bool *fits, struct error *err)
{
    const struct recipe *recipe = method->recipe;
    *fits = false;
    if (method->operation != match->operation || !recipe->types[match->type] ||
        !recipe_claims(recipe, history->arch))
        return true;

    struct bindings names = known_names(arena, history, match), *settings;
    struct knobs knobs;
    long long holds;
    size_t count = 0;
    if (!expr_eval(method->when, names, &holds, err))
        return false;
    if (holds && !(knobs_parse(arena, method->assembly.body, recipe->path, &knobs, err) &&
                   knobs_expand(arena, &knobs, names, &settings, &count, err)))
        return false;
    *fits = count > 0;
    return true;
}

/* The search knows the reference's names and not the operation's, so `require` gets numbers. */
static const char *settle_requirements(struct arena *arena, const char *body, struct bindings names)
{
    struct replacements numbers = {0};
    for (size_t i = 0; i < names.count; i++)
        words_add(arena, &numbers, names.items[i].name,
                  arena_printf(arena, "%lld", names.items[i].value));

    struct strings lines = sheet_lines(arena, body);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (text_starts(line + strspn(line, " \t/"), "require"))
            lines.items[i] = words_replace(arena, line, numbers);
    }
    return text_trim(arena, strings_join(arena, lines, "\n"));
}

static bool looks_like_macro(struct arena *arena, const char *name)
{
    return text_equal(name, words_upper(arena, name));
}

/* Choices, largest sizes and the element type, as far as the code uses them. */
static void write_constants(struct arena *arena, struct buffer *out, const char *body,
                            const struct match *match)
{
    size_t before = out->length;
    for (size_t i = 0; i < match->names.count; i++) {
        struct binding name = match->names.items[i];
        if (looks_like_macro(arena, name.name) && words_has(body, name.name))
            buffer_printf(out, "#define %s %lld\n", name.name, name.value);
    }
    pointer_cases_define(arena, out, body, match);
    if (words_has(body, "element_t"))
        buffer_printf(out, "typedef %s element_t;\n", scalar_info[match->type].spelling);
    if (out->length > before)
        buffer_putc(out, '\n');
}

static void write_includes(struct arena *arena, struct buffer *out, const struct history *history,
                           const struct method *method)
{
    struct strings lines =
        text_split(arena, unit_includes(arena, history->kernel, history->arch.gpu), "\n");
    strings_add_all(arena, &lines, method->assembly.includes);
    strings_add(arena, &lines, "#include <stddef.h>");
    strings_sort(lines);
    for (size_t i = 0; i < lines.count; i++)
        if (!i || !text_equal(lines.items[i], lines.items[i - 1]))
            buffer_printf(out, "%s\n", lines.items[i]);
    buffer_putc(out, '\n');
}

/* Whether the name would be taken for a knob or a constant, or hide what the adapter needs. */
static bool collides(struct arena *arena, const char *name, const char *body, const char *call)
{
    const char *callee = arena_strndup(arena, call, words_length(call));
    return text_equal(name, "stream") || text_equal(name, callee) ||
           (looks_like_macro(arena, name) && words_has(body, name));
}

static struct kernel rename_params(struct arena *arena, const struct kernel *kernel,
                                   const char *body, const char *call, struct replacements *names)
{
    struct kernel renamed = *kernel;
    renamed.params = arena_alloc(arena, kernel->param_count, sizeof *renamed.params);
    memcpy(renamed.params, kernel->params, kernel->param_count * sizeof *renamed.params);
    for (size_t i = 0; i < kernel->param_count; i++) {
        const char *name = kernel->params[i].name;
        if (!collides(arena, name, body, call))
            continue;
        while (kernel_param(&renamed, name))
            name = arena_printf(arena, "%s_", name);
        renamed.params[i].name = name;
        words_add(arena, names, kernel->params[i].name, name);
    }
    return renamed;
}

static void write_adapter(struct arena *arena, struct buffer *out, const struct history *history,
                          const char *body, const struct match *match, bool own)
{
    bool gpu = history->arch.gpu;
    struct replacements names = {0};
    struct kernel kernel = rename_params(arena, history->kernel, body, match->form->call, &names);
    const char *call = match_call(arena, match, names);

    buffer_printf(out, "%s\n{\n",
                  unit_declaration(arena, &kernel, unit_public_name(arena, &kernel, gpu), gpu));
    for (size_t i = 0; i < kernel.param_count; i++)
        if (!words_has(call, kernel.params[i].name))
            buffer_printf(out, "    (void)%s;\n", kernel.params[i].name);
    pointer_cases_decline(arena, out, body, history->kernel, match, names);
    if (own)
        buffer_printf(out, "#line %d \"%s\"\n", match->form->call_place.line,
                      match->form->call_place.file);
    buffer_printf(out, "    return %.*s%s);\n}\n", (int)strlen(call) - 1, call,
                  gpu ? ", stream" : "");
}

struct draft draft_write(struct arena *arena, const struct history *history,
                         const struct method *method, const struct match *match)
{
    const char *body =
        settle_requirements(arena, method->assembly.body, known_names(arena, history, match));
    struct buffer out = {0};
    buffer_printf(&out, "%s\n\n", method->assembly.opening);
    write_includes(arena, &out, history, method);
    write_constants(arena, &out, body, match);
    buffer_printf(&out, "%s\n\n", body);
    write_adapter(arena, &out, history, body, match, method->own);

    return (struct draft){
        .source = buffer_finish(&out, arena),
        .how = arena_printf(arena, "%s; as %s", method->recipe->how, match->text),
        .tag = match->text,
        .author = method->own ? "project" : NULL,
    };
}
