#include "scan/signature.h"

#include "scan/constant.h"
#include "scan/type.h"

#include <string.h>

struct reader {
    struct arena *arena;
    struct view *view;
    const struct code *code;
    const struct annotation *annotation;
    struct signature *signature;
    struct kernel *kernel;
    struct error *err;
};

/* The comma or bracket that ends the parameter at `at`. */
static size_t param_end(const struct code *code, size_t at, size_t close)
{
    while (at < close && !code_is(code, at, ","))
        at = code_skip_angles(code, code_skip(code, at));
    return at < close ? at : close;
}

static size_t first_param(const struct code *code, const struct item *function)
{
    size_t first = function->params + 1;
    return first + (code_is(code, first, "void") && code_is(code, first + 1, ")"));
}

static bool has_word(const struct reader *reader, const char *word)
{
    const struct item *function = reader->view->function;
    return code_find(reader->code, function->specifiers, function->params, word) < function->params;
}

static bool add_template_argument(struct reader *reader, size_t name, struct strings *arguments)
{
    const char *text = reader->code->tokens[name].text;
    const struct mention *argument = mentions_find(reader->view->arguments, text);
    if (!argument)
        return error_at(reader->err, view_location(reader->view, name),
                        "the annotation must choose '%s', with a line such as 'template %s=%s'",
                        text, text,
                        code_is(reader->code, name - 1, "typename class") ? "float" : "4");
    long long value;
    struct type type = type_of_text(reader->view, argument->text);
    if (constant_of_name(reader->view, argument->text, &value))
        strings_add(reader->arena, arguments, arena_printf(reader->arena, "%lld", value));
    else if (type.base != BASE_UNKNOWN && !type.level_count && !type.odd)
        strings_add(reader->arena, arguments, type.spelling);
    else
        return error_at(reader->err, argument->where,
                        "'%s' is no number type, struct or integer constant", argument->text);
    return true;
}

static bool read_template(struct reader *reader)
{
    const struct item *function = reader->view->function;
    struct mentions given = reader->view->arguments;
    if (!function->is_template)
        return !given.count ||
               error_at(reader->err, given.where, "'%s' is no template", reader->signature->name);

    struct strings names = {0}, arguments = {0};
    size_t close = function->specifiers - 1;
    for (size_t at = function->first + 2; at < close; at = param_end(reader->code, at, close) + 1) {
        size_t name = code_find(reader->code, at, param_end(reader->code, at, close), "=") - 1;
        strings_add(reader->arena, &names, reader->code->tokens[name].text);
        if (!add_template_argument(reader, name, &arguments))
            return false;
    }
    for (size_t i = 0; i < given.count; i++)
        if (!strings_has(names, given.items[i].name))
            return error_at(reader->err, given.items[i].where, "the template has no parameter '%s'",
                            given.items[i].name);
    reader->kernel->function = arena_printf(reader->arena, "%s<%s>", reader->kernel->function,
                                            strings_join(reader->arena, arguments, ", "));
    return true;
}

static bool read_head(struct reader *reader)
{
    struct view *view = reader->view;
    const struct item *function = view->function;
    const struct declared *declared =
        function->name_count ? &function->names[function->name_count - 1] : NULL;
    if (!declared || declared->kind != DECLARED_FUNCTION || function->is_operator)
        return error_at(reader->err, view_location(view, function->specifiers),
                        "only a free function with a plain name can be a reference; annotate one "
                        "that calls this");
    const char *name = arena_strdup(reader->arena, reader->code->tokens[declared->name].text);
    struct location where = view_location(view, declared->name);
    reader->signature->name = name;
    reader->signature->is_global = has_word(reader, "__global__");
    reader->kernel->function = arena_printf(
        reader->arena, "%s%s", outline_qualifier(view->arena, &view->outline, function), name);

    if (view->language != LANGUAGE_CUDA && has_word(reader, "__global__ __device__"))
        return error_at(reader->err, where,
                        "'%s' is CUDA code, so it needs a .cu or .cuh file, or a line such as "
                        "'context main.cu'",
                        name);
    if (has_word(reader, "__device__") && !has_word(reader, "__host__"))
        return error_at(reader->err, where,
                        "'%s' is a __device__ function; annotate the kernel that calls it", name);
    if (function->is_template && view->language == LANGUAGE_C)
        return error_at(
            reader->err, where,
            "'%s' is C++, so it needs a .cpp or .hpp file, or a line such as 'context main.cpp'",
            name);

    if (function->is_old_style)
        return error_at(
            reader->err, where,
            "'%s' declares its parameters in the old style; write their types inside the brackets",
            name);

    struct type result =
        type_read(view, function, reader->code, function->specifiers, declared->name);
    reader->kernel->returns_status = result.base == BASE_STATUS && view->language == LANGUAGE_CUDA;
    if ((result.base != BASE_VOID && !reader->kernel->returns_status) || result.level_count)
        return error_at(reader->err, where,
                        "'%s' must return void%s; annotate a function that calls it and writes the "
                        "result to an 'out' buffer",
                        name, view->language == LANGUAGE_CUDA ? " or cudaError_t" : "");
    return read_template(reader);
}

/* For what only the compiler knows. */
static void add_check(struct reader *reader, const char *condition, const char *type,
                      const char *demand)
{
    buffer_printf(&reader->signature->checks, "\n%s(%s, \"%s must %s\");\n",
                  reader->view->language == LANGUAGE_C ? "_Static_assert" : "static_assert",
                  condition, type, demand);
}

/* The emitted header cannot name the type. Nor do other values mean anything, so it is fixed. */
static void read_enum(struct reader *reader, const struct type *type, struct param *param)
{
    param->type = SCALAR_I32;
    param->spelling = "int";
    param->own_type = arena_strdup(reader->arena, type->spelling);
    param->freedom = FREEDOM_FIXED;
    add_check(reader, arena_printf(reader->arena, "sizeof(%s) <= sizeof(int)", type->spelling),
              type->spelling, "fit in an int");
}

static bool read_scalar(struct reader *reader, const struct type *type, struct param *param)
{
    const struct mention *buffer = mentions_find(reader->annotation->buffers, param->name);
    if (buffer)
        return error_at(reader->err, buffer->where,
                        "'%s' is no pointer; give it a value on the 'shape' line", param->name);
    if (type->base == BASE_ENUM) {
        read_enum(reader, type, param);
        return true;
    }
    if (type->base != BASE_NUMBER || type->lanes > 1)
        return error_at(reader->err, param->where,
                        "'%s' is a struct passed by value; annotate a function that takes its "
                        "members one by one",
                        param->name);
    if (type->scalar == SCALAR_F16 || type->scalar == SCALAR_BF16)
        return error_at(
            reader->err, param->where,
            "'%s' is a %s passed by value; annotate a function that takes it as a float",
            param->name, type->spelling);
    param->spelling = arena_strdup(reader->arena, type->spelling);
    return true;
}

/* The scalars behind `void *`, or inside a struct. */
static bool read_contents(struct reader *reader, struct type element, const struct mention *buffer,
                          struct param *param)
{
    long long lanes = 1;
    element.level_count = 0;
    const char *problem = element.base == BASE_VOID
                              ? NULL
                              : type_count_scalars(reader->view, &element, &param->type, &lanes);
    if (problem)
        return error_at(
            reader->err, param->where,
            "'%s' cannot point to '%s', because %s; annotate a function that takes plain arrays",
            param->name, element.spelling, problem);
    param->lanes = (int)lanes;
    if (!buffer->text)
        return element.base == BASE_NUMBER ||
               error_at(reader->err, buffer->where,
                        "say which scalars '%s' holds, with 'as %s' after its extents", param->name,
                        scalar_info[param->type].spelling);

    struct type stated = type_of_text(reader->view, buffer->text);
    if (stated.base != BASE_NUMBER || stated.lanes > 1 || stated.level_count || stated.odd)
        return error_at(reader->err, buffer->where,
                        "'%s' is no scalar type, such as float or uint8_t", buffer->text);
    if (element.base != BASE_VOID && stated.scalar != param->type)
        return error_at(reader->err, buffer->where, "'%s' holds %s, not %s", param->name,
                        scalar_info[param->type].spelling, buffer->text);
    param->type = stated.scalar;
    return true;
}

/* What a plain pointer must be cast to for a parameter such as `float a[n][8]`. */
static bool read_own_type(struct reader *reader, const struct type *type, struct param *param)
{
    if (type->level_count == 1 && type->base != BASE_STRUCT)
        return true;
    if (reader->view->language == LANGUAGE_C) {
        param->own_type = "void *";
        return true;
    }
    param->own_type =
        arena_printf(reader->arena, type->level_count == 1 ? "%s *" : "%s (*)", type->spelling);
    for (size_t i = type->level_count - 1; i-- > 0;) {
        long long size;
        if (!type_level_size(reader->view, &type->levels[i], &size))
            return error_at(reader->err, param->where,
                            "outside C, the inner sizes of '%s' must be integer constants",
                            param->name);
        param->own_type = arena_printf(reader->arena, "%s[%lld]", param->own_type, size);
    }
    return true;
}

static bool read_buffer(struct reader *reader, const struct type *type, struct param *param)
{
    for (size_t i = 0; i + 1 < type->level_count; i++)
        if (!type->levels[i].code)
            return error_at(
                reader->err, param->where,
                "'%s' points to pointers; annotate a function that takes one flat array",
                param->name);
    const struct mention *buffer = mentions_find(reader->annotation->buffers, param->name);
    if (!buffer)
        return error_at(reader->err, param->where,
                        "the annotation does not describe '%s'; add a line such as '%s %s[n]'",
                        param->name, type->is_const ? "in" : "out", param->name);
    if (type->is_const && buffer->role != ROLE_IN)
        return error_at(reader->err, buffer->where, "'%s' points to const, so it can only be 'in'",
                        param->name);
    if (!read_contents(reader, *type, buffer, param) || !read_own_type(reader, type, param))
        return false;

    param->role = buffer->role;
    param->where = buffer->where;
    param->spelling = arena_printf(reader->arena, "%s%s *", type->is_const ? "const " : "",
                                   type->base == BASE_NUMBER ? type->spelling : "void");
    if (type->base == BASE_STRUCT)
        add_check(reader,
                  arena_printf(reader->arena, "sizeof(%s) == %d * sizeof(%s)", type->spelling,
                               param->lanes, scalar_info[param->type].spelling),
                  type->spelling, "have no padding");
    return true;
}

static bool check_type(struct reader *reader, const struct type *type, struct location where)
{
    if (strstr(type->spelling, "Texture") || strstr(type->spelling, "Surface") ||
        text_starts(type->spelling, "texture<"))
        return error_at(
            reader->err, where,
            "textures and surfaces cannot be tested; annotate a function that takes a pointer");
    if (type->reference)
        return error_at(reader->err, where,
                        "a C++ reference cannot be passed from C; annotate a function that takes a "
                        "pointer or a value");
    if (type->odd)
        return error_at(reader->err, where,
                        "a parameter must be a number, or a pointer to or an array of numbers");
    if (type->base == BASE_STREAM && reader->view->language != LANGUAGE_CUDA)
        return error_at(reader->err, where,
                        "a function that takes a stream needs a .cu or .cuh file, since plain code "
                        "gets host memory");
    if (strchr(type->spelling, '<'))
        return error_at(reader->err, where,
                        "'%s' comes from a template, which is not followed; annotate a function "
                        "that takes plain types and calls this one",
                        type->spelling);
    if (type->base == BASE_UNKNOWN || type->base == BASE_STATUS || type->base == BASE_STREAM)
        return error_at(reader->err, where,
                        "'%s' is no number type that this file or its headers define; if it should "
                        "be, add a 'context FILE' line, or -I or -D "
                        "to 'flags', and otherwise annotate a function without this parameter",
                        type->spelling);
    if (!type->name)
        return error_at(reader->err, where, "this parameter needs a name");
    /* The emitted header is for both languages. */
    return !code_is(reader->code, type->name,
                    "and catch class compl concept delete explicit export friend mutable namespace "
                    "new not operator or private protected public requires template this throw "
                    "try typeid typename using virtual xor") ||
           error_at(reader->err, where,
                    "this name is a keyword in C++, which the emitted header must suit; rename the "
                    "parameter");
}

static bool read_param(struct reader *reader, size_t at, size_t end)
{
    struct kernel *kernel = reader->kernel;
    struct type type = type_read(reader->view, reader->view->function, reader->code, at, end);
    struct param param = {.type = type.scalar,
                          .lanes = 1,
                          .freedom = FREEDOM_FREE,
                          .where = view_location(reader->view, type.name ? type.name : at)};
    if (type.base == BASE_STREAM && !type.level_count && reader->view->language == LANGUAGE_CUDA &&
        !reader->signature->is_global) {
        if (kernel->stream_position >= 0)
            return error_at(reader->err, param.where, "a reference may take only one stream");
        kernel->stream_position = (int)kernel->param_count;
        return true;
    }
    if (kernel->param_count == KERNEL_MOST_PARAMS)
        return error_at(reader->err, param.where, "a reference may have at most %d parameters",
                        KERNEL_MOST_PARAMS);
    if (!check_type(reader, &type, param.where))
        return false;
    param.name = arena_strdup(reader->arena, reader->code->tokens[type.name].text);
    if (!(type.level_count ? read_buffer : read_scalar)(reader, &type, &param))
        return false;
    APPEND(reader->arena, kernel->params, kernel->param_count, param);
    return true;
}

/* Comes first, since a misspelt buffer would otherwise be reported as one that is missing. */
static bool check_buffer_names(struct reader *reader)
{
    const struct item *function = reader->view->function;
    size_t close = reader->code->closers[function->params];
    struct strings names = {0};
    for (size_t at = function->params + 1; at < close;
         at = param_end(reader->code, at, close) + 1) {
        size_t name =
            type_read(reader->view, function, reader->code, at, param_end(reader->code, at, close))
                .name;
        if (!name)
            return true; /* which gets its own message */
        strings_add(reader->view->arena, &names, reader->code->tokens[name].text);
    }

    struct mentions buffers = reader->annotation->buffers;
    for (size_t i = 0; i < buffers.count; i++) {
        const struct mention *buffer = &buffers.items[i];
        if (!strings_has(names, buffer->name))
            return error_at(reader->err, buffer->where, "'%s' has no parameter '%s'%s",
                            reader->signature->name, buffer->name,
                            annotation_suggest(reader->arena, buffer->name, names, ""));
    }
    return true;
}

static bool read_inputs(struct reader *reader)
{
    const struct mention *inputs = &reader->annotation->inputs;
    if (!inputs->name)
        return true;
    const struct symbol *symbol =
        view_find(reader->view, reader->view->function, inputs->name, 1U << DECLARED_FUNCTION);
    if (!symbol)
        return error_at(reader->err, inputs->where,
                        "this file and its headers define no function '%s'", inputs->name);

    size_t count = 0, close = reader->code->closers[symbol->item->params];
    for (size_t at = first_param(reader->code, symbol->item); at < close;
         at = param_end(reader->code, at, close) + 1)
        count++;
    if (count != reader->kernel->param_count + 1)
        return error_at(reader->err, inputs->where,
                        "'%s' must take the reference's %zu parameters, without a stream or const, "
                        "and then 'unsigned seed'",
                        inputs->name, reader->kernel->param_count);
    reader->kernel->inputs = arena_strdup(reader->arena, symbol->qualified);
    return true;
}

bool signature_read(struct arena *arena, struct view *view, const struct annotation *annotation,
                    struct signature *signature, struct kernel *kernel, struct error *err)
{
    const struct code *code = &view->outline.code;
    struct reader reader = {arena, view, code, annotation, signature, kernel, err};
    kernel->stream_position = -1;
    if (!read_head(&reader) || !check_buffer_names(&reader))
        return false;
    size_t close = code->closers[view->function->params];
    for (size_t at = first_param(code, view->function); at < close;
         at = param_end(code, at, close) + 1)
        if (!read_param(&reader, at, param_end(code, at, close)))
            return false;
    return read_inputs(&reader);
}
