#include "rules/operation.h"

#include "rules/clues.h"
#include "rules/sheet.h"
#include "rules/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct bindings form_names(struct arena *arena, const struct form *form, const struct size *sizes,
                           struct bindings clues)
{
    struct bindings names = {0};
    for (size_t i = 0; i < form->choices.count; i++)
        bindings_add(arena, &names, form->choices.items[i].name, form->choices.items[i].value);
    int varied = 0;
    for (size_t i = 0; i < form->sizes.count; i++) {
        const char *name = form->sizes.items[i];
        const struct size *size = sizes ? &sizes[i] : &(struct size){0};
        bindings_add(arena, &names, name, size_value(size));
        bindings_add(arena, &names, arena_printf(arena, "MOST_%s", words_upper(arena, name)),
                     size_largest(size));
        bindings_add(arena, &names, arena_printf(arena, "varies_%s", name), size_varies(size));
        varied += size_varies(size);
    }
    bindings_add(arena, &names, "varied_sizes", varied);
    for (size_t i = 0; i < clues.count; i++)
        bindings_add(arena, &names, clues.items[i].name, clues.items[i].value);
    return names;
}

static const char *without_blanks(struct arena *arena, const char *text)
{
    return strings_join(arena, text_split(arena, text, " \t"), "");
}

static size_t size_index(struct arena *arena, struct form *form, const char *name)
{
    for (size_t i = 0; i < form->sizes.count; i++)
        if (text_equal(form->sizes.items[i], name))
            return i;
    strings_add(arena, &form->sizes, name);
    return form->sizes.count - 1;
}

/* Takes a closing "as TYPE" off the field. */
static bool read_type(struct arena *arena, struct field *field, enum scalar *type,
                      struct error *err)
{
    struct strings words = text_split(arena, field->value, " \t"), known = {0};
    *type = SCALAR_COUNT;
    if (words.count < 3 || !text_equal(words.items[words.count - 2], "as"))
        return true;
    const char *name = words.items[words.count - 1];
    for (enum scalar each = 0; each < SCALAR_COUNT; each++) {
        strings_add(arena, &known, scalar_info[each].name);
        if (text_equal(name, scalar_info[each].name))
            *type = each;
    }
    words.count -= 2;
    field->value = strings_join(arena, words, " ");
    return field_expect(arena, *field, name, "type", known, err);
}

static bool has_element_type(const struct form *form)
{
    for (size_t i = 0; i < form->buffer_count; i++)
        if (form->buffers[i].type == SCALAR_COUNT)
            return true;
    return false;
}

static bool read_buffer(struct arena *arena, struct field field, enum role role, struct form *form,
                        struct error *err)
{
    enum scalar type;
    if (!read_type(arena, &field, &type, err))
        return false;
    const char *text = without_blanks(arena, field.value);
    const char *at = text + words_length(text);
    struct buffer_role buffer = {arena_strndup(arena, text, words_length(text)), role, NULL, 0,
                                 type};
    while (*at == '[') {
        const char *size = arena_strndup(arena, at + 1, words_length(at + 1));
        if (!words_is_name(size) || at[strlen(size) + 1] != ']')
            break;
        APPEND(arena, buffer.sizes, buffer.rank, size_index(arena, form, size));
        at += strlen(size) + 2;
    }
    if (*at || !buffer.rank || !words_is_name(buffer.name))
        return error_at(err, field.where, "expected a buffer with named sizes, like x[rows][cols]");
    APPEND(arena, form->buffers, form->buffer_count, buffer);
    return true;
}

static bool read_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

static bool read_range(struct arena *arena, const char *text, struct scalar_role *scalar)
{
    const char *dots = strstr(text, "..");
    return dots && read_real(arena_strndup(arena, text, (size_t)(dots - text)), &scalar->low) &&
           read_real(dots + 2, &scalar->high);
}

static bool read_scalar(struct arena *arena, struct field field, struct form *form,
                        struct error *err)
{
    struct strings words = text_split(arena, field.value, " \t=");
    struct scalar_role scalar = {.literal = words.count == 4};
    if ((words.count != 2 && !scalar.literal) || !words_is_name(words.items[0]) ||
        !read_real(words.items[1], &scalar.otherwise) ||
        (scalar.literal &&
         !(text_equal(words.items[2], "literal") && read_range(arena, words.items[3], &scalar))))
        return error_at(err, field.where, "expected NAME=NUMBER, or NAME=NUMBER literal LOW..HIGH");
    scalar.name = words.items[0];
    APPEND(arena, form->scalars, form->scalar_count, scalar);
    return true;
}

static bool read_whole(const char *text, long long *value)
{
    char *end;
    *value = strtoll(text, &end, 10);
    return end != text && !*end;
}

static bool read_integer(struct arena *arena, struct field field, struct form *form,
                         struct error *err)
{
    struct strings words = text_split(arena, field.value, " \t=.");
    struct integer_role role = {.size = form->sizes.count};
    if (words.count != 4 || !words_is_name(words.items[0]) || !strstr(field.value, "..") ||
        !read_whole(words.items[1], &role.plain) || !read_whole(words.items[2], &role.low) ||
        !read_whole(words.items[3], &role.high) || role.low < 0 || role.high > FORM_MOST_NUMBER)
        return error_at(err, field.where, "expected NAME=PLAIN LOW..HIGH, within 0..%d",
                        FORM_MOST_NUMBER);
    if (size_index(arena, form, words.items[0]) != role.size)
        return error_at(err, field.where, "'%s' is a size already", words.items[0]);
    APPEND(arena, form->integers, form->integer_count, role);
    return true;
}

static bool read_role(struct arena *arena, struct field field, struct form *form, struct error *err)
{
    for (enum role role = ROLE_IN; role <= ROLE_INOUT; role++)
        if (text_equal(field.key, role_names[role]))
            return read_buffer(arena, field, role, form, err);
    if (text_equal(field.key, "integer"))
        return read_integer(arena, field, form, err);
    return !text_equal(field.key, "scalar") || read_scalar(arena, field, form, err);
}

static bool read_conditions(struct arena *arena, const struct sheet *sheet, struct form *form,
                            struct error *err)
{
    struct bindings names = form_names(arena, form, NULL, clues_find(arena, ""));
    for (const struct field *field = sheet->fields; field < sheet->fields + sheet->count; field++) {
        bool required = text_equal(field->key, "require");
        if (!required && !text_equal(field->key, "unusual"))
            continue;
        const struct expr *expr = field_expr(arena, *field, names, err);
        if (!expr)
            return false;
        struct conditions *list = required ? &form->required : &form->unusual;
        APPEND(arena, list->items, list->count, expr);
    }
    return true;
}

static const char *find_if(const char *text)
{
    for (const char *at = text + 1; (at = strstr(at, "if")); at++)
        if (strchr(" \t", at[-1]) && words_length(at) == strlen("if"))
            return at;
    return NULL;
}

/* Adds the line to `selected`, less its closing "if CONDITION", unless that is false. */
static bool select_field(struct arena *arena, struct field field, struct bindings choices,
                         struct sheet *selected, struct error *err)
{
    long long holds = 1;
    const char *word = find_if(field.value);
    if (word) {
        size_t length = (size_t)(word - field.value);
        struct field condition = {"if", word + strlen("if"), field.where};
        condition.where.column += (int)(condition.value - field.value);
        const struct expr *expr = field_expr(arena, condition, choices, err);
        if (!expr || !expr_eval(expr, choices, &holds, err))
            return false;
        field.value = text_trim(arena, arena_strndup(arena, field.value, length));
    }
    if (holds)
        APPEND(arena, selected->fields, selected->count, field);
    return true;
}

static bool read_form(struct arena *arena, const struct sheet *whole, struct form *form,
                      struct error *err)
{
    struct sheet sheet = {.where = whole->where};
    for (size_t i = 0; i < whole->count; i++)
        if (!select_field(arena, whole->fields[i], form->choices, &sheet, err))
            return false;

    for (size_t i = 0; i < sheet.count; i++)
        if (!read_role(arena, sheet.fields[i], form, err))
            return false;
    if (form->buffer_count > FORM_MOST_ROLES || form->scalar_count > FORM_MOST_ROLES ||
        form->sizes.count > FORM_MOST_ROLES)
        return error_at(err, sheet.where, "an operation has at most %d buffers, scalars and sizes",
                        FORM_MOST_ROLES);
    if (!has_element_type(form))
        return error_at(err, sheet.where, "an operation needs a buffer without 'as TYPE'");

    struct field call;
    if (!read_conditions(arena, &sheet, form, err) ||
        !sheet_field(&sheet, "call", NULL, &call, err))
        return false;
    form->call = call.value;
    form->call_place = call.where;
    if (!words_length(call.value) || !strchr(call.value, '(') || !text_ends(call.value, ")"))
        return error_at(err, call.where, "expected a call, like softmax(x, y, rows, cols)");
    return true;
}

static struct form with_choice(struct arena *arena, const struct form *form, const char *name,
                               long long value)
{
    struct form chosen = {0};
    for (size_t i = 0; i < form->choices.count; i++)
        bindings_add(arena, &chosen.choices, form->choices.items[i].name,
                     form->choices.items[i].value);
    bindings_add(arena, &chosen.choices, name, value);
    return chosen;
}

static bool multiply_forms(struct arena *arena, struct field field, struct operation *operation,
                           struct error *err)
{
    struct strings words = text_split(arena, field.value, " \t=,");
    if (words.count < 2 || !words_is_name(words.items[0]))
        return error_at(err, field.where, "expected a name and its values, like HAS_BIAS=0,1");
    if (operation->form_count * (words.count - 1) > OPERATION_MOST_FORMS)
        return error_at(err, field.where, "the choices make more than %d forms",
                        OPERATION_MOST_FORMS);

    struct operation before = *operation;
    operation->form_count = 0;
    for (size_t i = 1; i < words.count; i++) {
        long long value;
        if (!read_whole(words.items[i], &value))
            return error_at(err, field.where, "'%s' is no integer", words.items[i]);
        for (size_t j = 0; j < before.form_count; j++)
            APPEND(arena, operation->forms, operation->form_count,
                   with_choice(arena, &before.forms[j], words.items[0], value));
    }
    return true;
}

bool operation_parse(struct arena *arena, const char *path, const char *text,
                     struct operation *operation, struct error *err)
{
    struct sheet sheet;
    if (!sheet_parse(arena, path, sheet_lines(arena, text),
                     "choice in out inout scalar integer require unusual call", &sheet, err))
        return false;

    *operation = (struct operation){.name = sheet.name};
    APPEND(arena, operation->forms, operation->form_count, (struct form){0});
    for (size_t i = 0; i < sheet.count; i++)
        if (text_equal(sheet.fields[i].key, "choice") &&
            !multiply_forms(arena, sheet.fields[i], operation, err))
            return false;

    for (size_t i = 0; i < operation->form_count; i++)
        if (!read_form(arena, &sheet, &operation->forms[i], err))
            return false;
    return true;
}
