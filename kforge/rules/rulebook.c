#include "rules/rulebook.h"

#include "kernel/knobs.h"

static bool is_in(const struct embedded_file *file, const char *folder, const char *extension)
{
    return text_starts(file->path, folder) && text_ends(file->path, extension);
}

static bool read_definition(struct arena *arena, const struct embedded_file *file,
                            struct rulebook *book, struct error *err)
{
    if (is_in(file, "rules/ideas/", ".idea")) {
        APPEND(arena, book->advice, book->advice_count, (struct advice){0});
        return advice_parse(arena, file->path, file->text, &book->advice[book->advice_count - 1],
                            err);
    }
    if (is_in(file, "rules/operations/", ".op")) {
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

static const struct expr *read_condition(struct arena *arena, const struct method *method,
                                         struct error *err)
{
    struct measures known = {.values = form_names(arena, method->operation->forms, NULL)};
    measures_add_contract(arena, &known, SCALAR_F32, PRECISION_SAME);
    measures_add_device(arena, &known, (struct arch){.gpu = method->recipe->gpu},
                        &(struct device){0});
    return field_expr(arena, method->recipe->when, known.values, err);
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
        method.when = method.operation ? read_condition(arena, &method, err) : NULL;
        if (!method.when || !assemble(arena, shelf, recipe, names.items[i], &method.assembly, err))
            return false;
        APPEND(arena, book->methods, book->method_count, method);
    }
    return true;
}

bool rulebook_read(struct arena *arena, const struct embedded_file *files, size_t count,
                   struct rulebook *book, struct error *err)
{
    *book = (struct rulebook){0};
    for (size_t i = 0; i < count; i++)
        if (!read_definition(arena, &files[i], book, err))
            return false;

    for (size_t i = 0; i < count; i++) {
        bool recipe =
            is_in(&files[i], "rules/recipes/", ".c") || is_in(&files[i], "rules/recipes/", ".cu");
        if (recipe && !read_recipe(arena, &files[i], (struct shelf){files, count}, book, err))
            return false;
    }
    return true;
}
