#include "scan/key.h"

#include "base/file.h"
#include "source/directive.h"

#include <string.h>

static const char format[] = "kforge key 1\n";

struct maker {
    struct arena *arena, *scratch;
    struct kernel *kernel;
    struct buffer material;
    struct names part_numbers; /* by label */
};

/* Adds text to the material, and to the part with this label. Leaves `text` empty. */
static void add(struct maker *maker, const char *label, const char *file, struct buffer *text)
{
    struct kernel *kernel = maker->kernel;
    size_t *number = names_get(&maker->part_numbers, label);
    if (!number) {
        struct key_part part = {.label = text_printable(maker->arena, label), .file = file};
        number = arena_alloc(maker->scratch, 1, sizeof *number);
        *number = kernel->part_count;
        APPEND(maker->arena, kernel->parts, kernel->part_count, part);
        names_put(maker->scratch, &maker->part_numbers, label, number);
    }
    buffer_add(&maker->material, text->data, text->length);
    buffer_puts(text, kernel->parts[*number].hash.hex);
    kernel->parts[*number].hash = hash_bytes(text->data, text->length);
    buffer_free(text);
}

static void print_escaped(struct buffer *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '`')
            buffer_printf(out, "`%02x", *at);
        else
            buffer_putc(out, (char)*at);
    }
}

static void print_line(struct buffer *out, const char *label, const char *value)
{
    buffer_printf(out, "%s ", label);
    print_escaped(out, value);
    buffer_putc(out, '\n');
}

static void add_contract(struct maker *maker)
{
    const struct kernel *kernel = maker->kernel;
    struct strings lines =
        text_split(maker->scratch, kernel_contract(maker->scratch, kernel), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct buffer text = {0};
        print_line(&text, "contract", lines.items[i]);
        add(maker,
            arena_printf(maker->scratch, "annotation line '%.*s'",
                         (int)strcspn(lines.items[i], " "), lines.items[i]),
            kernel->where.file, &text);
    }
}

static void add_head(struct maker *maker, struct strings flags)
{
    static const char *const languages[] = {
        [LANGUAGE_C] = "c", [LANGUAGE_CXX] = "c++", [LANGUAGE_CUDA] = "cuda"};
    const struct kernel *kernel = maker->kernel;
    struct buffer text = {0};
    buffer_puts(&text, format);
    print_line(&text, "name", kernel->name);
    print_line(&text, "language", kernel->module ? "python" : languages[kernel->language]);
    print_line(&text, "reference", kernel->function);
    add(maker, "annotated function", kernel->where.file, &text);
    for (size_t i = 0; i < flags.count; i++) {
        print_line(&text, "flag", flags.items[i]);
        add(maker, "flags", NULL, &text);
    }
    add_contract(maker);
}

/* Formatters join and part the angles of `a<b<c>>` and `<<<`, so each counts alone. */
static void print_token(struct buffer *out, const struct token *token)
{
    bool angles = token_is_any(token, "<< <<< >> >>>");
    for (size_t i = 1; angles && token->text[i]; i++)
        buffer_printf(out, "%c ", token->text[0]);
    print_escaped(out, angles ? token->text + strlen(token->text) - 1 : token->text);
}

/* Lines break where the tokens say, never where items end, so the outline cannot change a key
 * except by what it takes away. */
static void print_tokens(struct buffer *out, const struct token *token, const struct token *end)
{
    const struct token *glued = NULL;
    for (bool in_directive = false; token < end; token++) {
        in_directive |= token->kind == TOKEN_DIRECTIVE;
        if (directive_takes_arguments(token))
            glued = token + 2;
        print_token(out, token);
        bool ends_line =
            in_directive ? token->kind == TOKEN_DIRECTIVE_END : token_is_any(token, "; { }");
        buffer_puts(out, ends_line                                          ? "\n"
                         : token == glued || token->kind == TOKEN_DIRECTIVE ? ""
                                                                            : " ");
        in_directive &= !ends_line;
    }
}

static const char *label_of(struct arena *arena, const struct slicer *slicer,
                            const struct item *item)
{
    static const char *const kinds[] = {
        [DECLARED_FUNCTION] = "function",    [DECLARED_VARIABLE] = "variable",
        [DECLARED_TYPEDEF] = "type",         [DECLARED_TAG] = "type",
        [DECLARED_ENUMERATOR] = "enum with", [DECLARED_NAMESPACE] = "namespace",
        [DECLARED_MACRO] = "macro",          [DECLARED_OWNER] = "part of"};
    if (!item->name_count)
        return arena_printf(arena, "top level of %s",
                            path_name(slicer->inlined->origins[item->first]->path));
    return arena_printf(arena, "%s %s", kinds[item->names->kind],
                        slicer->outline.code.tokens[item->names->name].text);
}

static bool includes_header(const struct outline *outline, size_t item)
{
    return item < outline->count &&
           directive_is(&outline->code.tokens[outline->items[item]->first], "include");
}

/* Formatters also sort the #include lines that stand together. Returns the item after them. */
static size_t add_includes(struct maker *maker, const struct slice *slice, size_t item)
{
    const struct outline *outline = &slice->slicer->outline;
    const char *file = slice->slicer->inlined->origins[outline->items[item]->first]->shown;
    struct strings headers = {0};
    for (; item < outline->count && (!slice->kept[item] || includes_header(outline, item)); item++)
        if (slice->kept[item])
            strings_add(maker->scratch, &headers,
                        outline->code.tokens[outline->items[item]->first + 2].text);
    strings_sort(headers);
    for (size_t i = 0; i < headers.count; i++) {
        struct buffer text = {0};
        if (i && text_equal(headers.items[i - 1], headers.items[i]))
            continue;
        print_line(&text, "#include", headers.items[i]);
        add(maker, "list of system headers", file, &text);
    }
    return item;
}

static void add_slice(struct maker *maker, const struct slice *slice)
{
    const struct slicer *slicer = slice->slicer;
    const struct token *tokens = slicer->outline.code.tokens;
    struct buffer text = {0};
    for (size_t i = 0; i < slicer->outline.count;) {
        if (includes_header(&slicer->outline, i)) {
            i = add_includes(maker, slice, i);
            continue;
        }
        const struct item *item = slicer->outline.items[i];
        if (slice->kept[i++]) {
            print_tokens(&text, tokens + item->first, tokens + item->end);
            add(maker, label_of(maker->scratch, slicer, item),
                slicer->inlined->origins[item->first]->shown, &text);
        }
    }
    struct tokens added = lexer_split_code(maker->scratch, maker->kernel->added);
    print_tokens(&text, added.items, added.items + added.count);
    if (added.count)
        add(maker, "launch or layout of the parameters", maker->kernel->where.file, &text);
}

void key_make(struct arena *arena, const struct slice *slice, struct strings flags,
              struct kernel *kernel)
{
    struct maker maker = {.arena = arena, .scratch = arena_new(), .kernel = kernel};
    add_head(&maker, flags);
    add_slice(&maker, slice);
    kernel->material = buffer_finish(&maker.material, arena);
    kernel->key = hash_text(kernel->material);
    arena_free(maker.scratch);
}

static void add_python(struct maker *maker, const struct snapshot_file *file, bool imported)
{
    struct buffer text = {0};
    print_line(&text, "file", imported ? file->name : "");
    for (size_t i = 0; i < file->python.line_count; i++) {
        const struct python_line *line = &file->python.lines[i];
        print_line(&text, arena_printf(maker->scratch, "%d", line->depth), line->code);
    }
    add(maker, imported ? arena_printf(maker->scratch, "import of %s", file->name) : "the code",
        imported ? NULL : file->source->shown, &text);
}

void key_make_for_module(struct arena *arena, const struct snapshot *snapshot, const char *ranges,
                         struct kernel *kernel)
{
    struct maker maker = {.arena = arena, .scratch = arena_new(), .kernel = kernel};
    struct buffer text = {0};
    add_head(&maker, (struct strings){0});
    print_line(&text, "ranges", ranges);
    add(&maker, "annotation line 'in'", kernel->where.file, &text);
    for (size_t i = 0; i < snapshot->count; i++)
        add_python(&maker, &snapshot->files[i], i > 0);
    kernel->key = hash_text(buffer_text(&maker.material));
    buffer_puts(&maker.material, &KERNEL_MATERIAL_END[1]); /* the last line has its own end */
    kernel->material = buffer_finish(&maker.material, arena);
    arena_free(maker.scratch);
}
