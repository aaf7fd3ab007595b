#include "source/declaration.h"

#include <stdint.h>

#define NO_NAME SIZE_MAX

struct declarator {
    size_t start;
    size_t first, name; /* of `a::b`, the a and the b */
    bool borrowed;      /* the name is qualified or has template arguments */
    bool pointer, constant, function, initialised;
    bool complete; /* only suffixes may follow */
};

struct reader {
    struct arena *arena;
    const struct code *code;
    struct item *item;
    size_t at, end;
    bool has_type, is_typedef, is_const, is_constexpr, defines_type;
    struct declarator declarator;
};

static bool at_word(const struct reader *reader, const char *words)
{
    return reader->at < reader->end && code_is(reader->code, reader->at, words);
}

static void advance(struct reader *reader)
{
    reader->at = code_skip_attributes(reader->code, code_skip(reader->code, reader->at));
}

static void declare(struct reader *reader, struct declared declared)
{
    struct item *item = reader->item;
    item->understood &= !code_is_macro(reader->code, declared.name);
    APPEND(reader->arena, item->names, item->name_count, declared);
}

/* Reads `a::b<c>::d` or `operator+` as the declarator's name, until a later one takes its place. */
static void read_name(struct reader *reader)
{
    const struct code *code = reader->code;
    struct declarator *declarator = &reader->declarator;
    declarator->first = reader->at;
    declarator->borrowed = false;
    for (;; declarator->borrowed = true) {
        while (at_word(reader, ":: ~"))
            advance(reader);
        declarator->name = reader->at;
        if (at_word(reader, "operator")) {
            reader->item->is_operator = true;
            advance(reader);
            advance(reader);
            reader->at = code_find(code, reader->at, reader->end, "(");
            return;
        }
        size_t after = code_next(code, reader->at);
        reader->at = code_skip_angles(code, after);
        declarator->borrowed |= reader->at != after;
        if (!at_word(reader, "::"))
            return;
    }
}

static void declare_name(struct reader *reader, struct declared declared)
{
    const struct declarator *declarator = &reader->declarator;
    if (!code_is_name(reader->code, declarator->name)) {
        reader->item->understood = false;
    } else if (!declarator->borrowed) {
        declared.name = declarator->name;
        declare(reader, declared);
    } else {
        for (size_t at = declarator->first; at <= declarator->name;
             at = code_skip_angles(reader->code, code_next(reader->code, at))) {
            /* A library may use what is added to it without this text ever naming that. */
            reader->item->understood &= !outline_is_library_namespace(&reader->code->tokens[at]);
            if (code_is_name(reader->code, at))
                declare(reader, (struct declared){.kind = DECLARED_OWNER, .name = at});
        }
    }
}

static void declare_enumerators(struct reader *reader, size_t open)
{
    const struct code *code = reader->code;
    size_t close = code->closers[open];
    for (size_t at = code_next(code, open); at < close;) {
        size_t next = code_skip_attributes(code, code_next(code, at));
        reader->item->understood &= code_is_name(code, at) && code_is(code, next, "= , }");
        declare(reader,
                (struct declared){
                    .kind = DECLARED_ENUMERATOR, .name = at, .start = open, .defined = true});
        at = code_next(code, code_find(code, at, close, ","));
    }
}

/* In C, the tags and enumerators inside a struct belong to the whole file. */
static void declare_nested(struct reader *reader, size_t open)
{
    const struct code *code = reader->code;
    for (size_t at = open; at < code->closers[open]; at = code_next(code, at)) {
        if (!code_is(code, at, "struct union enum"))
            continue;
        size_t tag = code_next(code, at);
        size_t body = code_is_name(code, tag) ? code_next(code, tag) : tag;
        if (code_is(code, body, "{") && body != tag)
            declare(reader, (struct declared){.kind = DECLARED_OWNER, .name = tag});
        if (code_is(code, body, "{") && code_is(code, at, "enum"))
            declare_enumerators(reader, body);
    }
}

static void read_tagged_type(struct reader *reader)
{
    const struct code *code = reader->code;
    bool is_enum = at_word(reader, "enum");
    while (at_word(reader, "struct class union enum"))
        advance(reader);
    while (code_is_macro(code, reader->at) || at_word(reader, "("))
        advance(reader);
    bool named = code_is_name(code, reader->at);
    if (named)
        read_name(reader);
    if (at_word(reader, ": final"))
        reader->at = code_find(code, reader->at, reader->end, "{ ;");

    bool defined = at_word(reader, "{");
    if (named && (defined || at_word(reader, ";")))
        declare_name(reader, (struct declared){
                                 .kind = DECLARED_TAG, .start = reader->at, .defined = defined});
    if (defined) {
        /* A macro before the body may be the tag. */
        reader->item->understood &=
            named || !(code_is_macro(code, reader->at - 1) || code_is(code, reader->at - 1, ")"));
        (is_enum ? declare_enumerators : declare_nested)(reader, reader->at);
        advance(reader);
    }
    reader->defines_type = defined || at_word(reader, ";");
    reader->declarator.name = NO_NAME;
    reader->has_type = true;
}

static void read_specifier(struct reader *reader)
{
    struct declarator *declarator = &reader->declarator;
    reader->item->is_static |= at_word(reader, "static");
    reader->item->is_extern |= at_word(reader, "extern");
    reader->is_typedef |= at_word(reader, "typedef");
    reader->is_constexpr |= at_word(reader, "constexpr");
    *(declarator->pointer ? &declarator->constant : &reader->is_const) |=
        at_word(reader, "const __const __const__");
    advance(reader);
    if (reader->code->tokens[reader->at].kind == TOKEN_STRING)
        advance(reader);
}

static void finish_declarator(struct reader *reader)
{
    const struct declarator *declarator = &reader->declarator;
    struct declared declared = {
        .kind = DECLARED_VARIABLE,
        .start = declarator->start,
        .defined = !reader->item->is_extern || declarator->initialised,
        .constant = reader->is_constexpr ||
                    (declarator->pointer ? declarator->constant : reader->is_const)};
    if (reader->is_typedef)
        declared.kind = DECLARED_TYPEDEF;
    else if (declarator->function)
        declared = (struct declared){.kind = DECLARED_FUNCTION,
                                     .defined = reader->item->kind == ITEM_FUNCTION};

    if (declarator->name != NO_NAME)
        declare_name(reader, declared);
    else
        reader->item->understood &= reader->defines_type && !declarator->pointer;
    reader->declarator =
        (struct declarator){.name = NO_NAME, .start = code_next(reader->code, reader->at)};
}

/* The brackets of `(*name)(...)`, or a function's parameters. */
static bool read_brackets(struct reader *reader)
{
    const struct code *code = reader->code;
    struct declarator *declarator = &reader->declarator;
    size_t inner = code_next(code, reader->at);
    if (code_is(code, inner, "* &")) {
        for (; code_is(code, inner, "* &") || code_is_specifier(code, inner);
             inner = code_next(code, inner))
            declarator->constant = code_is(code, inner, "const");
        declarator->name = inner;
        declarator->borrowed = false;
        declarator->pointer = true;
        return reader->has_type && code_is(code, code_next(code, inner), ") [");
    }
    declarator->function = true;
    reader->item->params = reader->at;
    return declarator->name != NO_NAME &&
           (reader->has_type || declarator->borrowed || code_is(code, declarator->name, "main"));
}

/* One step of what follows a declarator's name. */
static bool read_suffix(struct reader *reader)
{
    const struct code *code = reader->code;
    if (reader->item->is_old_style && !at_word(reader, "(")) {
        reader->at = reader->end;
        return true;
    }
    if (at_word(reader, "= : ->")) {
        reader->declarator.initialised = true;
        reader->at = code_find(code, reader->at, reader->end, at_word(reader, "=") ? ", ;" : ";");
        return true;
    }
    bool known = at_word(reader, "( [ { & &&") || code_is_specifier(code, reader->at) ||
                 code_is_macro(code, reader->at);
    reader->declarator.initialised |= at_word(reader, "{");
    advance(reader);
    return known;
}

/* A name that another word follows was a type or a macro. */
static void demote_name(struct reader *reader)
{
    reader->has_type |= reader->declarator.name != NO_NAME;
    reader->declarator.name = NO_NAME;
}

/* One step of the type and the declarator, up to and including its name. */
static bool read_prefix(struct reader *reader)
{
    const struct code *code = reader->code;
    struct declarator *declarator = &reader->declarator;
    if (code_is_specifier(code, reader->at)) {
        read_specifier(reader);
    } else if (at_word(reader, "struct class union enum")) {
        read_tagged_type(reader);
    } else if (at_word(reader, "decltype typeof __typeof__ _Atomic") ||
               code_calls_macro(code, reader->at) || code_is_type_word(code, reader->at)) {
        bool keyword = code_is_type_word(code, reader->at);
        declarator->name = NO_NAME;
        reader->has_type = true;
        advance(reader);
        if (!keyword && at_word(reader, "("))
            advance(reader);
    } else if (at_word(reader, "* & &&")) {
        demote_name(reader);
        declarator->pointer = true;
        declarator->constant = false;
        advance(reader);
    } else if (code_is_name(code, reader->at) || at_word(reader, "::")) {
        demote_name(reader);
        read_name(reader);
        reader->at = code_skip_attributes(code, reader->at);
    } else if (at_word(reader, "(")) {
        if (code_is(code, code_next(code, reader->at), "* &"))
            demote_name(reader);
        declarator->complete = true;
        return read_brackets(reader);
    } else {
        declarator->complete = true;
        return reader->has_type;
    }
    return true;
}

static bool read_declarators(struct reader *reader)
{
    while (reader->at < reader->end) {
        if (at_word(reader, ", ;")) {
            if (!reader->has_type && !reader->declarator.function)
                return false;
            finish_declarator(reader);
            advance(reader);
        } else if (!(reader->declarator.complete ? read_suffix(reader) : read_prefix(reader))) {
            return false;
        }
    }
    if (reader->item->kind != ITEM_FUNCTION)
        return code_is(reader->code, reader->end - 1, ";");
    bool function = reader->declarator.function;
    if (function)
        finish_declarator(reader);
    return function;
}

/* Attributes by which a definition acts without being named. */
static bool acts_unnamed(const struct code *code, size_t at, size_t end)
{
    for (; at < end; at++)
        if (code_is(
                code, at,
                "constructor __constructor__ destructor __destructor__ alias ifunc asm __asm__"))
            return true;
    return false;
}

void declaration_read(struct arena *arena, const struct code *code, struct item *item)
{
    struct reader reader = {.arena = arena,
                            .code = code,
                            .item = item,
                            .at = code_skip_attributes(code, item->specifiers),
                            .end = item->kind == ITEM_FUNCTION ? item->body : item->end,
                            .declarator = {.name = NO_NAME}};
    item->understood = true;
    if (at_word(&reader, "using namespace")) {
        size_t name = code_next(code, reader.at);
        item->understood = code_is(code, code_next(code, name), "=");
        if (item->understood)
            declare(&reader,
                    (struct declared){.kind = DECLARED_TYPEDEF, .name = name, .defined = true});
        return;
    }
    if (!read_declarators(&reader) || !item->name_count ||
        (item->is_operator && item->names->kind != DECLARED_OWNER) ||
        acts_unnamed(code, item->specifiers, code_find(code, item->specifiers, reader.end, "{ =")))
        item->understood = false;
}
