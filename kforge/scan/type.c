#include "scan/type.h"

#include "scan/constant.h"

#include <string.h>

struct reader {
    struct view *view;
    const struct item *from;
    const struct code *code;
    size_t at, end;
};

/* A library's name for some scalars. Emitted code writes `spelling`, or else the name itself. */
static const struct known {
    const char *names;
    enum scalar scalar;
    int lanes;
    const char *spelling;
} known_types[] = {
    {"float", SCALAR_F32, 1, NULL},
    {"double", SCALAR_F64, 1, NULL},
    {"bool _Bool", SCALAR_BOOL, 1, "bool"},
    {"int8_t", SCALAR_I8, 1, NULL},
    {"uint8_t", SCALAR_U8, 1, NULL},
    {"int16_t", SCALAR_I16, 1, NULL},
    {"uint16_t", SCALAR_U16, 1, NULL},
    {"int32_t", SCALAR_I32, 1, NULL},
    {"uint32_t", SCALAR_U32, 1, NULL},
    {"int64_t ptrdiff_t intptr_t", SCALAR_I64, 1, NULL},
    {"uint64_t size_t uintptr_t", SCALAR_U64, 1, NULL},
    {"ssize_t", SCALAR_I64, 1, "long"},
    {"ushort", SCALAR_U16, 1, "unsigned short"},
    {"uint", SCALAR_U32, 1, "unsigned"},
    {"ulong", SCALAR_U64, 1, "unsigned long"},
    {"half __half", SCALAR_F16, 1, "__half"},
    {"half2 __half2", SCALAR_F16, 2, "__half2"},
    {"nv_bfloat16 __nv_bfloat16", SCALAR_BF16, 1, "__nv_bfloat16"},
    {"nv_bfloat162 __nv_bfloat162", SCALAR_BF16, 2, "__nv_bfloat162"},
    {"cuComplex cuFloatComplex cufftComplex", SCALAR_F32, 2, "float2"},
    {"cuDoubleComplex cufftDoubleComplex", SCALAR_F64, 2, "double2"},
};

/* Each has CUDA vector types, its name with 1 to 4 behind it. */
static const struct {
    const char *name;
    enum scalar scalar;
} vector_stems[] = {{"float", SCALAR_F32}, {"double", SCALAR_F64},   {"char", SCALAR_I8},
                    {"uchar", SCALAR_U8},  {"short", SCALAR_I16},    {"ushort", SCALAR_U16},
                    {"int", SCALAR_I32},   {"uint", SCALAR_U32},     {"long", SCALAR_I64},
                    {"ulong", SCALAR_U64}, {"longlong", SCALAR_I64}, {"ulonglong", SCALAR_U64}};

static struct type number(enum scalar scalar, int lanes, const char *spelling)
{
    return (struct type){
        .base = BASE_NUMBER, .scalar = scalar, .lanes = lanes, .spelling = spelling};
}

static struct type library_type(const char *name, enum language language)
{
    struct token token = {.text = name + (text_starts(name, "std::") ? strlen("std::") : 0)};
    for (const struct known *known = known_types; known < known_types + COUNT_OF(known_types);
         known++)
        if (token_is_any(&token, known->names) && (known->lanes == 1 || language == LANGUAGE_CUDA))
            return number(known->scalar, known->lanes,
                          known->spelling ? known->spelling : token.text);
    for (size_t i = 0; i < COUNT_OF(vector_stems) && language == LANGUAGE_CUDA; i++) {
        size_t stem = strlen(vector_stems[i].name);
        if (text_starts(name, vector_stems[i].name) && name[stem] >= '1' && name[stem] <= '4' &&
            !name[stem + 1])
            return number(vector_stems[i].scalar, name[stem] - '0', name);
    }
    enum base base = token_is(&token, "void")                        ? BASE_VOID
                     : token_is_any(&token, "cudaStream_t CUstream") ? BASE_STREAM
                     : token_is_any(&token, "cudaError_t cudaError") ? BASE_STATUS
                                                                     : BASE_UNKNOWN;
    return (struct type){.base = base, .spelling = name};
}

static bool at_word(const struct reader *reader, const char *words)
{
    return reader->at < reader->end && code_is(reader->code, reader->at, words);
}

static void advance(struct reader *reader)
{
    reader->at = code_skip_attributes(reader->code, code_skip(reader->code, reader->at));
}

/* Returns whether `const` was among them. */
static bool skip_specifiers(struct reader *reader)
{
    bool is_const = false;
    for (; reader->at < reader->end && (code_is_specifier(reader->code, reader->at) ||
                                        reader->code->tokens[reader->at].kind == TOKEN_STRING);
         advance(reader))
        is_const |= at_word(reader, "const");
    return is_const;
}

static struct type integer_type(struct arena *arena, struct strings words)
{
    static const struct {
        const char *word;
        enum scalar scalar;
    } sizes[] = {
        {"char", SCALAR_I8}, {"short", SCALAR_I16}, {"long", SCALAR_I64}, {"int", SCALAR_I32}};
    size_t size = 0, longs = 0;
    while (size + 1 < COUNT_OF(sizes) && !strings_has(words, sizes[size].word))
        size++;
    for (size_t i = 0; i < words.count; i++)
        longs += text_equal(words.items[i], "long");

    const char *name = longs > 1 ? "long long" : sizes[size].word;
    if (!strings_has(words, "unsigned"))
        return number(sizes[size].scalar, 1,
                      size == 0 && strings_has(words, "signed") ? "signed char" : name);
    /* Each unsigned scalar follows its signed one. */
    return number(sizes[size].scalar + 1, 1,
                  text_equal(name, "int") ? "unsigned" : arena_printf(arena, "unsigned %s", name));
}

static struct type read_keywords(struct reader *reader)
{
    struct arena *arena = reader->view->arena;
    struct strings words = {0};
    bool integer = true, is_const = false;
    for (; reader->at < reader->end && code_is_type_word(reader->code, reader->at);
         is_const |= skip_specifiers(reader)) {
        integer &= at_word(reader, "char short int long signed unsigned");
        strings_add(arena, &words, reader->code->tokens[reader->at].text);
        advance(reader);
    }
    struct type type = integer
                           ? integer_type(arena, words)
                           : library_type(strings_join(arena, words, " "), reader->view->language);
    type.is_const = is_const;
    return type;
}

/* `a::b`; with template arguments it names nothing that can be found. */
static const char *read_name(struct reader *reader)
{
    struct buffer name = {0};
    if (at_word(reader, "::"))
        advance(reader);
    for (bool more = true;
         more && reader->at < reader->end && code_is_name(reader->code, reader->at);) {
        buffer_puts(&name, reader->code->tokens[reader->at].text);
        advance(reader);
        size_t after = code_skip_angles(reader->code, reader->at);
        buffer_puts(&name, after != reader->at ? "<...>" : "");
        reader->at = after;
        more = at_word(reader, "::");
        if (more) {
            buffer_puts(&name, "::");
            advance(reader);
        }
    }
    return buffer_finish(&name, reader->view->arena);
}

static enum base base_of_keyword(const struct code *code, size_t at)
{
    return code_is(code, at, "struct class") ? BASE_STRUCT
           : code_is(code, at, "enum")       ? BASE_ENUM
                                             : BASE_UNKNOWN;
}

static struct type tagged_type(const struct view *view, const struct symbol *tag)
{
    const struct code *code = &view->outline.code;
    size_t keyword =
        code_find(code, tag->item->specifiers, tag->item->end, "struct class union enum");
    const char *spelling =
        view->language == LANGUAGE_C
            ? arena_printf(view->arena, "%s %s", code->tokens[keyword].text, tag->qualified)
            : tag->qualified;
    return (struct type){.base = base_of_keyword(code, keyword),
                         .spelling = spelling,
                         .definition = tag->item,
                         .members = tag->declared->start};
}

static struct type read_tagged(struct reader *reader)
{
    struct type type = {.base = base_of_keyword(reader->code, reader->at)};
    const char *keyword = reader->code->tokens[reader->at].text;
    advance(reader);
    const char *name = read_name(reader);
    const struct symbol *tag = view_find(reader->view, reader->from, name, 1U << DECLARED_TAG);
    if (tag)
        type = tagged_type(reader->view, tag);
    else if (*name)
        type.spelling = arena_printf(reader->view->arena, "%s %s", keyword, name);
    if (at_word(reader, "{")) {
        type.definition = reader->from;
        type.members = reader->at;
        advance(reader);
    }
    return type;
}

static struct type read_base(struct reader *reader);
static void read_declarator(struct reader *reader, struct type *type);

static struct type aliased_type(struct view *view, const struct symbol *alias)
{
    const struct item *item = alias->item;
    struct reader reader = {view, item, &view->outline.code, item->specifiers, item->end};
    if (at_word(&reader, "using"))
        reader.at = code_next(reader.code, code_find(reader.code, reader.at, reader.end, "="));
    struct type type = read_base(&reader);
    reader.at = alias->declared->start ? alias->declared->start : reader.at;
    read_declarator(&reader, &type);
    type.spelling = type.spelling ? type.spelling : alias->qualified;
    return type;
}

static struct type named_type(struct reader *reader, const char *name)
{
    struct view *view = reader->view;
    const struct mention *argument =
        reader->from == view->function ? mentions_find(view->arguments, name) : NULL;
    const struct symbol *symbol = view_find(view, reader->from, name, 1U << DECLARED_TYPEDEF);
    if (!symbol && view->language != LANGUAGE_C)
        symbol = view_find(view, reader->from, name, 1U << DECLARED_TAG);
    if ((!argument && !symbol) || !view_enter(view))
        return library_type(name, view->language);
    struct type type = argument                                 ? type_of_text(view, argument->text)
                       : symbol->declared->kind == DECLARED_TAG ? tagged_type(view, symbol)
                                                                : aliased_type(view, symbol);
    view_leave(view);
    return type;
}

static struct type read_base(struct reader *reader)
{
    reader->at = code_skip_attributes(reader->code, reader->at);
    bool is_const = skip_specifiers(reader);
    struct type type = code_is_type_word(reader->code, reader->at) ? read_keywords(reader)
                       : at_word(reader, "struct class union enum")
                           ? read_tagged(reader)
                           : named_type(reader, read_name(reader));
    is_const |= skip_specifiers(reader);
    /* Before a typedef of a pointer, `const` is about the pointer. */
    type.is_const |= is_const && (!type.level_count || type.levels[type.level_count - 1].code);
    type.name = 0;
    return type;
}

static void add_level(struct type *type, struct level level)
{
    type->odd |= type->level_count == TYPE_MOST_LEVELS;
    if (!type->odd)
        type->levels[type->level_count++] = level;
}

static void read_pointers(struct reader *reader, struct type *type)
{
    while (at_word(reader, "* & &&")) {
        if (at_word(reader, "*"))
            add_level(type, (struct level){0});
        else
            type->reference = true;
        advance(reader);
        skip_specifiers(reader);
    }
}

static void read_arrays(struct reader *reader, struct type *type)
{
    size_t opens[TYPE_MOST_LEVELS + 1], count = 0;
    for (; at_word(reader, "[") && count < COUNT_OF(opens); advance(reader))
        opens[count++] = reader->at;
    while (count)
        add_level(type, (struct level){reader->code, opens[--count], reader->from});
}

static void read_declarator(struct reader *reader, struct type *type)
{
    read_pointers(reader, type);
    struct reader inner = *reader;
    bool nested = at_word(reader, "(");
    if (nested) {
        inner.end = reader->code->closers[reader->at];
        inner.at++;
        advance(reader);
        read_arrays(reader, type);
        read_pointers(&inner, type);
    }
    struct reader *named = nested ? &inner : reader;
    if (named->at < named->end && code_is_name(named->code, named->at)) {
        type->name = named->at;
        advance(named);
    }
    read_arrays(named, type);
    type->odd |= (nested && inner.at < inner.end) ||
                 (reader->at < reader->end && !at_word(reader, ", ; = {"));
}

struct type type_read(struct view *view, const struct item *from, const struct code *code,
                      size_t at, size_t end)
{
    struct reader reader = {view, from, code, at, end};
    struct type type = read_base(&reader);
    read_declarator(&reader, &type);
    type.spelling = type.spelling ? type.spelling : "";
    return type;
}

struct type type_of_text(struct view *view, const char *text)
{
    struct code *code = arena_alloc(view->arena, 1, sizeof *code);
    *code = view_expand(view, text);
    return type_read(view, view->function, code, 0, code->count);
}

bool type_level_size(struct view *view, const struct level *level, long long *size)
{
    return constant_of_code(view, level->from, level->code, level->open + 1,
                            level->code->closers[level->open], size) &&
           *size > 0;
}

/* Adds the scalars of the members that one statement of a struct declares. */
static const char *count_members(struct reader *reader, enum scalar *scalar, long long *count)
{
    struct type base = read_base(reader);
    for (; reader->at < reader->end; advance(reader)) {
        struct type member = base;
        read_declarator(reader, &member);
        enum scalar inner = SCALAR_COUNT;
        long long scalars = 0;
        const char *problem = type_count_scalars(reader->view, &member, &inner, &scalars);
        if (problem)
            return problem;
        if (*count && inner != *scalar)
            return "it mixes scalar types";
        *scalar = inner;
        *count += scalars;
        reader->at = code_find(reader->code, reader->at, reader->end, ",");
    }
    return NULL;
}

static const char *count_struct(struct view *view, const struct type *type, enum scalar *scalar,
                                long long *count)
{
    const struct code *code = &view->outline.code;
    size_t close = code->closers[type->members];
    const char *problem = NULL;
    for (size_t at = type->members + 1; at < close && !problem;) {
        at += code_is(code, at, "public private protected") ? 2 : 0;
        at = code_skip_attributes(code, at);
        size_t call = code_find(code, at, close, "( = ;");
        bool method = code_is(code, call, "(") ? !code_is(code, call + 1, "*")
                                               : code_is(code, call - 1, "operator");
        size_t end = code_find(code, at, close, method ? "; {" : ";");
        if (!method && at < end && !code_is(code, at, "static using typedef friend"))
            problem = count_members(&(struct reader){view, type->definition, code, at, end}, scalar,
                                    count);
        at = code_skip(code, end);
    }
    return problem || *count ? problem : "it is empty";
}

const char *type_count_scalars(struct view *view, const struct type *type, enum scalar *scalar,
                               long long *count)
{
    enum { MOST_SCALARS = 1 << 24 };
    for (size_t i = 0; i < type->level_count; i++)
        if (!type->levels[i].code)
            return "it holds a pointer";
    *scalar = type->scalar;
    *count = type->lanes;
    if (type->odd || type->reference ||
        (type->base != BASE_NUMBER && (type->base != BASE_STRUCT || !type->definition)))
        return "it is not made of plain numbers that this file and its headers define";

    const char *problem = NULL;
    if (type->base == BASE_STRUCT) {
        if (!view_enter(view))
            return "it nests too deep";
        problem = count_struct(view, type, scalar, count);
        view_leave(view);
    }
    for (size_t i = 0; i < type->level_count && !problem; i++) {
        long long size;
        if (!type_level_size(view, &type->levels[i], &size) ||
            __builtin_mul_overflow(*count, size, count))
            return "the size of an array in it is no constant";
    }
    return problem || *count <= MOST_SCALARS ? problem : "it is too large";
}
