#include "rules/rulebook.h"

#include "kernel/knobs.h"
#include "rules/clues.h"

#include <string.h>

static bool read_definition(struct arena *arena, const struct embedded_file *file,
                            struct rulebook *book, struct error *err)
{
    if (shelf_kind(file->path) == RULE_IDEA) {
        APPEND(arena, book->advice, book->advice_count, (struct advice){0});
        return advice_parse(arena, file->path, file->text, &book->advice[book->advice_count - 1],
                            err);
    }
    if (shelf_kind(file->path) == RULE_OPERATION) {
        APPEND(arena, book->operations, book->operation_count, (struct operation){0});
        return operation_parse(arena, file->path, file->text,
                               &book->operations[book->operation_count - 1], err);
    }
    return true;
}

static const struct advice *find_advice(struct arena *arena, const struct rulebook *book,
                                        const struct recipe *recipe, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < book->advice_count; i++) {
        if (book->advice[i].gpu != recipe->gpu)
            continue;
        if (text_equal(book->advice[i].name, recipe->idea.value))
            return &book->advice[i];
        strings_add(arena, &names, book->advice[i].name);
    }
    field_expect(arena, recipe->idea, recipe->idea.value,
                 recipe->gpu ? "idea for a GPU" : "idea for a CPU", names, err);
    return NULL;
}

static const struct operation *find_operation(struct arena *arena, const struct rulebook *book,
                                              struct field field, const char *name,
                                              struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < book->operation_count; i++) {
        if (text_equal(book->operations[i].name, name))
            return &book->operations[i];
        strings_add(arena, &names, book->operations[i].name);
    }
    field_expect(arena, field, name, "operation", names, err);
    return NULL;
}

/* `knobs` are from the recipe's own file, so that a mistake in them has its true line. */
static bool read_conditions(struct arena *arena, const struct knobs *knobs, struct method *method,
                            struct error *err)
{
    struct measures known = {
        .values = form_names(arena, method->operation->forms, NULL, clues_find(arena, ""))};
    measures_add_contract(arena, &known, SCALAR_F32, PRECISION_SAME);
    measures_add_device(arena, &known, (struct arch){.gpu = method->recipe->gpu},
                        &(struct device){0});
    method->when = field_expr(arena, method->recipe->when, known.values, err);
    if (!method->when)
        return false;

    struct strings names = {0};
    for (size_t i = 0; i < known.values.count; i++)
        strings_add(arena, &names, known.values.items[i].name);
    for (size_t i = 0; i < knobs->count; i++)
        strings_add(arena, &names, knobs->items[i].name);
    for (size_t i = 0; i < knobs->requirement_count; i++)
        if (!sheet_check_names(arena, knobs->requirements[i], names, err))
            return false;
    return true;
}

static bool read_recipe(struct arena *arena, const struct embedded_file *file, struct shelf shelf,
                        struct rulebook *book, struct error *err)
{
    struct recipe *recipe = arena_alloc(arena, 1, sizeof *recipe);
    struct method method = {.recipe = recipe};
    struct knobs knobs;
    if (!recipe_parse(arena, file->path, file->text, recipe, err) ||
        !knobs_parse(arena, file->text, file->path, &knobs, err))
        return false;
    method.advice = find_advice(arena, book, recipe, err);
    if (!method.advice)
        return false;

    struct strings names = text_split(arena, recipe->operations.value, " \t,");
    for (size_t i = 0; i < names.count; i++) {
        method.operation = find_operation(arena, book, recipe->operations, names.items[i], err);
        if (!method.operation || !read_conditions(arena, &knobs, &method, err) ||
            !assemble(arena, shelf, recipe, names.items[i], &method.assembly, err))
            return false;
        method.own =
            method.assembly.own || shelf_is_own(shelf, method.operation->forms->call_place.file);
        APPEND(arena, book->methods, book->method_count, method);
    }
    return true;
}

static bool read_files(struct arena *arena, struct shelf shelf, struct rulebook *book,
                       struct error *err)
{
    const struct embedded_file *end = shelf.files + shelf.count;
    for (const struct embedded_file *file = shelf.files; file < end; file++)
        if (!read_definition(arena, file, book, err))
            return false;
    for (const struct embedded_file *file = shelf.files; file < end; file++)
        if (shelf_kind(file->path) == RULE_RECIPE && !read_recipe(arena, file, shelf, book, err))
            return false;
    return true;
}

bool rulebook_read(struct arena *arena, struct shelf shelf, struct rulebook *book,
                   struct error *err)
{
    *book = (struct rulebook){0};
    if (read_files(arena, shelf, book, err))
        return true;
    const char *path = arena_strndup(arena, err->place, strcspn(err->place, ":"));
    if (!shelf.own_count || shelf_is_own(shelf, path))
        return false;

    struct strings replaced = {0};
    for (size_t i = 0; i < shelf.own_count; i++)
        if (shelf_find(shelf_built_in(), shelf.files[i].path))
            strings_add(arena, &replaced, shelf.files[i].path);
    return error_usage(err, "the built-in %s does not fit what takes the place of %s: %s",
                       err->place, strings_join(arena, replaced, ", "), err->message);
}
