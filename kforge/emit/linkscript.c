#include "emit/linkscript.h"

#include "base/file.h"
#include "emit/claims.h"
#include "target/toolchain.h"

#include <string.h>

static void add_words(struct arena *arena, struct strings *flags, const char *words)
{
    strings_add_all(arena, flags, text_split(arena, words, " "));
}

static void add_openmp(struct arena *arena, struct strings *flags)
{
    struct compiler cc;
    struct error ignored;
    const char *real =
        toolchain_find(arena, LANGUAGE_C, &cc, &ignored) ? path_real(arena, cc.program) : NULL;
    bool clang =
        real && (strstr(path_name(real), "clang") || strstr(path_name(cc.program), "clang"));
    if (clang)
        strings_add(arena, flags, arena_printf(arena, "-L%s/lib", cc.root));
    strings_add(arena, flags, clang ? "-lomp" : "-lgomp");
}

static void add_cuda(struct arena *arena, struct strings *flags)
{
    struct compiler nvcc;
    struct error ignored;
    const char *folder = toolchain_find(arena, LANGUAGE_CUDA, &nvcc, &ignored)
                             ? toolchain_cuda_libraries(arena, nvcc)
                             : NULL;
    if (folder)
        strings_add(arena, flags, arena_printf(arena, "-L%s", folder));
    add_words(arena, flags, "-lcudart_static -ldl -lrt -lpthread");
}

static struct strings linker_flags(struct arena *arena, const struct emit_options *options,
                                   struct outputs compiled)
{
    struct runtimes runtimes = {0};
    for (size_t i = 0; i < compiled.count; i++)
        output_add_runtimes(&compiled.items[i], &runtimes);
    struct strings flags = {0};
    strings_add(arena, &flags, path_join(arena, options->out, CLAIMS_OBJECT));
    strings_add_all(arena, &flags, options->libs);
    if (runtimes.openmp)
        add_openmp(arena, &flags);
    if (runtimes.cuda)
        add_cuda(arena, &flags);
    add_words(arena, &flags, runtimes.cuda || runtimes.cxx ? "-lstdc++ -lm" : "-lm");
    return flags;
}

/* The file that the -L options give for a -l option, or NULL. Not every linker has SEARCH_DIR. */
static const char *find_library(struct arena *arena, struct strings flags, const char *option)
{
    static const char *const endings[] = {".so", ".a"};
    const char *name = option + strlen("-l");
    for (size_t i = 0; i < flags.count; i++) {
        for (size_t e = 0; text_starts(flags.items[i], "-L") && e < COUNT_OF(endings); e++) {
            const char *file =
                *name == ':' ? name + 1 : arena_printf(arena, "lib%s%s", name, endings[e]);
            const char *path = path_join(arena, flags.items[i] + strlen("-L"), file);
            if (file_exists(path))
                return path;
        }
    }
    return NULL;
}

/* What a script cannot say stays as a comment, for whoever looks into a failed link. */
static void add_input(struct buffer *out, struct arena *arena, struct strings flags,
                      const char *flag)
{
    bool named = text_starts(flag, "-l");
    const char *path = named ? find_library(arena, flags, flag) : flag[0] != '-' ? flag : NULL;
    if (path && !strchr(path, '"'))
        buffer_printf(out, "INPUT(\"%s\")\n", path);
    else if (named && !strpbrk(flag, " \t\n\"()*,;"))
        buffer_printf(out, "INPUT(%s)\n", flag);
    else if (!text_starts(flag, "-L") && !strstr(flag, "*/"))
        buffer_printf(out, "/* Give this to the linker yourself: %s */\n", flag);
}

bool linkscript_update(struct arena *arena, const struct emit_options *options,
                       struct outputs compiled, size_t *changed, struct error *err)
{
    struct strings flags = linker_flags(arena, options, compiled);
    struct buffer out = {0};
    buffer_puts(&out, "/* " OUTPUT_MARK " */\n");
    for (size_t i = 0; i < flags.count; i++)
        add_input(&out, arena, flags, flags.items[i]);
    bool rewritten = false;
    bool ok = file_update(path_join(arena, options->out, OUTPUT_SCRIPT), out.data, out.length,
                          &rewritten, err);
    *changed += rewritten;
    buffer_free(&out);
    return ok;
}
