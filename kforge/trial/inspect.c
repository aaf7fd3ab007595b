#include "trial/inspect.h"

#include "base/hash.h"
#include "source/lexer.h"
#include "trial/check.h"
#include "trial/object.h"
#include "trial/patterns.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_SOURCE = 1 << 20,
    MOST_VARIABLE_BYTES = 4096, /* room for what is looked up once, such as a device's size */
    PATH_HASH_DIGITS = 8,
    MOST_STUB_BYTES = 64 << 10, /* nvcc keeps a little for each kernel */
};

/* In nvcc's names, each is followed by a hash of the file's path. */
static const char *const PATH_MARKS[] = {"_GLOBAL__N__", "_INTERNAL_"};

static bool is_system_header(const struct token *token)
{
    return token->kind == TOKEN_HEADER && token->text[1] != '/' && !strstr(token->text, "..");
}

/* A winner is compiled again on other machines, where it must be the same program. */
void inspect_source(struct arena *arena, const char *source, struct verdict *verdict)
{
    if (strlen(source) > LONGEST_SOURCE) {
        check_fail(arena, verdict, CHECK_COMPILE, "the source is longer than %s",
                   text_bytes(arena, LONGEST_SOURCE));
        return;
    }
    struct arena *scratch = arena_new();
    struct tokens tokens = lexer_split(scratch, source);
    bool after_hash = false, wants_header = false;
    for (size_t i = 0; i < tokens.count && verdict_stands(verdict); i++) {
        const struct token *token = &tokens.items[i];
        if (token->kind == TOKEN_COMMENT)
            continue;
        bool looks_for_files =
            (token->kind == TOKEN_NAME && text_starts(token->text, "__has_include")) ||
            (after_hash && pattern_finds("^(embed|import|include_next)$", token->text));
        if (looks_for_files || (wants_header && !is_system_header(token)))
            check_fail(
                arena, verdict, CHECK_INCLUDE,
                "line %d has %s; a candidate is one file, and includes only <system> headers",
                token->line, token->text);
        wants_header = after_hash && text_equal(token->text, "include");
        after_hash = token->kind == TOKEN_DIRECTIVE;
    }
    arena_free(scratch);
}

/* Comments, and what nvcc and the compiler put there themselves. */
static bool is_harmless_assembly(const char *line)
{
    static const char *const starts[] = {
        "#",        "//",    ".section .nv_fatbin", ".align", ".p2align",
        ".quad 0x", ".text", "fatbinData:",         ".cfi_",  ".loc"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(line, starts[i]))
            return !strchr(line, ';');
    return !*line;
}

/* GCC writes its first function's literals before it marks the end of nvcc's assembly. */
static const char LITERAL_SECTION[] =
    "^\\.section\t\\.rodata[.a-z0-9]*(,\"aMS?\",[@%]progbits,[0-9]+)?$";
static const char LITERAL[] = "^(\\.LC[0-9]+:|\\.(string|ascii)\t\"([^\"\\]|\\\\.)*\"|"
                              "\\.(byte|value|hword|word|long|quad|xword|zero)\t-?[0-9]+)$";

/* The first line of inline assembly in the host's code, or NULL. */
static const char *find_inline_assembly(struct arena *arena, const char *assembly)
{
    struct strings lines = text_split(arena, assembly, "\n");
    bool inside = false, in_literals = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " \t");
        if (!inside || is_harmless_assembly(line))
            in_literals &= text_starts(line, ".align");
        else if (pattern_finds(LITERAL_SECTION, line))
            in_literals = true;
        else if (!in_literals || !pattern_finds(LITERAL, line))
            return line;
        if (text_ends(line, "APP"))
            inside = !text_ends(line, "NO_APP");
        else if (text_ends(line, "of file scope inline assembly"))
            inside = strstr(line, "Start") != NULL;
    }
    return NULL;
}

/* The first device variable without a value, or NULL. Libraries' empty objects take one byte. */
static const char *find_device_variable(struct arena *arena, const char *ptx)
{
    struct strings lines = text_split(arena, ptx, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool variable = text_starts(line, ".global ") || text_starts(line, ".visible .global ") ||
                        text_starts(line, ".weak .global ");
        if (variable && !strchr(line, '=') && !(strstr(line, ".b8 ") && text_ends(line, "[1];")))
            return strrchr(line, ' ') + 1;
    }
    return NULL;
}

/* nvcc exports a kernel in an anonymous namespace, but under a name made from its file's path. */
static const char *find_unprefixed(struct strings symbols, const char *prefix)
{
    for (size_t i = 0; i < symbols.count; i++)
        if (!strstr(symbols.items[i], prefix) && !strstr(symbols.items[i], PATH_MARKS[0]))
            return symbols.items[i];
    return NULL;
}

void inspect_code(struct arena *arena, const struct compiled *compiled, struct verdict *verdict)
{
    struct arena *scratch = arena_new();
    struct object object;
    bool sound = object_read(scratch, &compiled->object, &object);
    struct strings allowed =
        patterns_lines(scratch, "kforge/trial/harness/symbols.txt", compiled->gpu);
    const char *stranger = patterns_find_stranger(scratch, allowed, object.undefined);
    const char *unprefixed = find_unprefixed(object.exported, compiled->prefix);
    const char *assembly = find_inline_assembly(scratch, buffer_text(&compiled->assembly));
    const char *variable = find_device_variable(scratch, buffer_text(&compiled->ptx));
    size_t own_starters = compiled->gpu; /* nvcc registers the kernels */

    if (!sound)
        check_fail(arena, verdict, CHECK_COMPILE, "the compiler left no sound object");
    else if (object.starters > own_starters)
        check_fail(arena, verdict, CHECK_CONSTRUCTOR,
                   "it has code that runs when the program starts or ends");
    else if (stranger)
        check_fail(arena, verdict, CHECK_SYMBOL,
                   "it uses %s; a candidate may call only maths, memory and %s functions", stranger,
                   compiled->gpu ? "stream-ordered CUDA runtime" : "OpenMP");
    else if (unprefixed)
        check_fail(arena, verdict, CHECK_SYMBOL,
                   "it defines %s for the whole program; make it static", unprefixed);
    else if (assembly)
        check_fail(arena, verdict, CHECK_ASSEMBLY,
                   "its host code has the inline assembly '%s'; use intrinsics", assembly);
    else if (variable)
        check_fail(arena, verdict, CHECK_STATE,
                   "all calls would share the device variable %.*s; take scratch memory from "
                   "cudaMallocAsync",
                   (int)strcspn(variable, "[;"), variable);
    else if (object.variable_bytes > (compiled->gpu ? MOST_STUB_BYTES : MOST_VARIABLE_BYTES))
        check_fail(arena, verdict, CHECK_STATE,
                   "all calls would share its %s of static variables; allocate scratch memory in "
                   "the call",
                   text_bytes(arena, (double)object.variable_bytes));
    arena_free(scratch);
}

/* The largest number that stands just before `label`. */
static int most_before(const char *log, const char *label)
{
    long most = 0;
    for (const char *at = log; (at = strstr(at, label)); at += strlen(label)) {
        const char *start = at;
        while (start > log && start[-1] >= '0' && start[-1] <= '9')
            start--;
        long number = start < at ? strtol(start, NULL, 10) : 0;
        most = number > most && number < 1 << 30 ? number : most;
    }
    return (int)most;
}

/* The same for the same code, in whichever folder it was compiled. */
static struct hash hash_code(const struct buffer *object)
{
    struct buffer copy = {0};
    buffer_add(&copy, buffer_text(object), object->length);
    char *end = copy.data + copy.length;
    for (size_t i = 0; i < COUNT_OF(PATH_MARKS); i++) {
        size_t length = strlen(PATH_MARKS[i]);
        for (char *at = copy.data; (at = memmem(at, end - at, PATH_MARKS[i], length));) {
            at += length;
            memset(at, '0', end - at < PATH_HASH_DIGITS ? 0 : PATH_HASH_DIGITS);
        }
    }
    struct hash hash = hash_bytes(copy.data, copy.length);
    buffer_free(&copy);
    return hash;
}

void inspect_profile(struct arena *arena, const struct compiled *compiled, struct verdict *verdict)
{
    const char *code = buffer_text(compiled->gpu ? &compiled->ptx : &compiled->assembly);
    struct strings found = {0};
    struct strings lines =
        patterns_lines(arena, "kforge/trial/harness/instructions.txt", compiled->gpu);
    for (size_t i = 0; i < lines.count; i++) {
        size_t name = strcspn(lines.items[i], " ");
        if (pattern_finds(lines.items[i] + name + strspn(lines.items[i] + name, " "), code))
            strings_add(arena, &found, arena_strndup(arena, lines.items[i], name));
    }
    verdict->profile.instructions = strings_join(arena, found, " ");
    verdict->profile.registers = most_before(compiled->log, " registers");
    verdict->profile.spill_bytes = most_before(compiled->log, " bytes stack frame");
    struct hash hash = hash_code(&compiled->object);
    verdict->code = arena_strdup(arena, hash.hex);
}
