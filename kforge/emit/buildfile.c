#include "emit/buildfile.h"

#include "base/embedded.h"
#include "base/file.h"

#include <string.h>

/* A compiler's or linker's argument: `before`, then the folder `out` if there is an `after`. */
struct argument {
    const char *before, *after;
};

/* How one build language says things. */
struct dialect {
    const char *head, *cuda; /* embedded files */
    const char *conditions[NEED_COUNT], *end;
    const char *openmp_libs, *cuda_libs;
    char *(*quote)(struct arena *arena, struct argument argument);
    void (*add_source)(struct buffer *out, const char *name, const char *flags);
    void (*add_libs)(struct buffer *out, const char *libs);
};

struct writer {
    struct arena *arena;
    const struct dialect *dialect;
    const char *root;
    const char *way_to_root; /* from `out`: "/../.." */
    struct buffer out;
};

static const char PLAIN[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:";

static bool is_plain(const char *text)
{
    return text[strspn(text, PLAIN)] == '\0';
}

const char *buildfile_make_word(struct arena *arena, const char *text)
{
    if (is_plain(text))
        return text;
    struct buffer word = {0};
    buffer_putc(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_puts(&word, "'\\''");
        else if (*text == '$')
            buffer_puts(&word, "$$");
        else if (*text == '#')
            buffer_puts(&word, "$(kforge_hash)");
        else
            buffer_putc(&word, *text);
    }
    buffer_putc(&word, '\'');
    return buffer_finish(&word, arena);
}

static char *make_quote(struct arena *arena, struct argument argument)
{
    return arena_printf(arena, "%s%s%s", buildfile_make_word(arena, argument.before),
                        argument.after ? "$(kforge_out)" : "",
                        argument.after ? buildfile_make_word(arena, argument.after) : "");
}

static void make_source(struct buffer *out, const char *name, const char *flags)
{
    buffer_printf(out, "KFORGE_EMITTED += $(kforge_files)/%s\nKFORGE_FLAGS_%s := %s\n", name, name,
                  flags);
}

static void make_libs(struct buffer *out, const char *libs)
{
    buffer_printf(out, "KFORGE_LDLIBS += %s\n", libs);
}

static void cmake_escape(struct buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_printf(out, "%s%c", strchr("\\\"$;", *text) ? "\\" : "", *text);
}

static char *cmake_quote(struct arena *arena, struct argument argument)
{
    if (!argument.after && is_plain(argument.before))
        return arena_strdup(arena, argument.before);
    struct buffer word = {0};
    buffer_putc(&word, '"');
    cmake_escape(&word, argument.before);
    if (argument.after) {
        buffer_puts(&word, "${kforge_out}");
        cmake_escape(&word, argument.after);
    }
    buffer_putc(&word, '"');
    return buffer_finish(&word, arena);
}

static void cmake_source(struct buffer *out, const char *name, const char *flags)
{
    buffer_printf(out, "kforge_list_source(%s %s)\n", name, flags);
}

static void cmake_libs(struct buffer *out, const char *libs)
{
    buffer_printf(out, "list(APPEND KFORGE_LDLIBS %s)\n", libs);
}

static const struct dialect make = {
    .head = "kforge/emit/parts/head.mk",
    .cuda = "kforge/emit/parts/cuda.mk",
    .conditions = {[NEED_ON_X86] = "ifeq ($(kforge_machine),x86_64)\n",
                   [NEED_ON_ARM] = "ifeq ($(kforge_machine),aarch64)\n",
                   [NEED_WITH_NVCC] = "ifneq ($(kforge_nvcc),)\n"},
    .end = "endif\n",
    .openmp_libs = "$(KFORGE_OPENMP_LDLIBS)",
    .cuda_libs = "$(KFORGE_CUDA_LDLIBS)",
    .quote = make_quote,
    .add_source = make_source,
    .add_libs = make_libs,
};

static const struct dialect cmake = {
    .head = "kforge/emit/parts/head.cmake",
    .cuda = "kforge/emit/parts/cuda.cmake",
    .conditions = {[NEED_ON_X86] = "if(CMAKE_SYSTEM_PROCESSOR STREQUAL \"x86_64\")\n",
                   [NEED_ON_ARM] = "if(CMAKE_SYSTEM_PROCESSOR STREQUAL \"aarch64\")\n",
                   [NEED_WITH_NVCC] = "if(CUDAToolkit_FOUND)\n"},
    .end = "endif()\n",
    .openmp_libs = "${KFORGE_OPENMP_LDLIBS}",
    .cuda_libs = "${KFORGE_CUDA_LDLIBS}",
    .quote = cmake_quote,
    .add_source = cmake_source,
    .add_libs = cmake_libs,
};

static struct strings real_steps(struct arena *arena, const char *path)
{
    const char *real = path_real(arena, path);
    return text_split(arena, real ? real : path, "/");
}

/* Between real paths, since ".." does not retrace a link. */
const char *buildfile_way(struct arena *arena, const char *from, const char *to)
{
    struct strings up = real_steps(arena, from), down = real_steps(arena, to);
    size_t shared = 0;
    while (shared < up.count && shared < down.count &&
           text_equal(up.items[shared], down.items[shared]))
        shared++;
    struct buffer way = {0};
    for (size_t i = shared; i < up.count; i++)
        buffer_puts(&way, "/..");
    for (size_t i = shared; i < down.count; i++)
        buffer_printf(&way, "/%s", down.items[i]);
    return buffer_finish(&way, arena);
}

/* A path under the root is written from `out`. Any other stays as the user gave it. */
static struct argument relocate(const struct writer *writer, const char *flag)
{
    const char *path = strchr(flag, '/');
    if (!path || text_starts(flag, "-D") || !text_starts(path, writer->root))
        return (struct argument){flag, NULL};
    const char *rest = path + strlen(writer->root);
    if (*rest && *rest != '/')
        return (struct argument){flag, NULL};
    return (struct argument){arena_strndup(writer->arena, flag, (size_t)(path - flag)),
                             arena_printf(writer->arena, "%s%s", writer->way_to_root, rest)};
}

static const char *quote_all(const struct writer *writer, struct strings flags)
{
    struct strings words = {0};
    for (size_t i = 0; i < flags.count; i++)
        strings_add(writer->arena, &words,
                    writer->dialect->quote(writer->arena, relocate(writer, flags.items[i])));
    return strings_join(writer->arena, words, " ");
}

static bool is_cuda_source(const struct output *output)
{
    return output->need != NEED_NEVER && output->language == LANGUAGE_CUDA;
}

/* What the sources of one need bring with them. */
static struct strings runtime_libs(const struct writer *writer, struct outputs outputs,
                                   enum need need)
{
    struct runtimes runtimes = {0};
    for (const struct output *at = outputs.items; at < outputs.items + outputs.count; at++)
        if (at->need == need)
            output_add_runtimes(at, &runtimes);
    struct strings libs = {0};
    if (runtimes.openmp)
        strings_add(writer->arena, &libs, writer->dialect->openmp_libs);
    if (runtimes.cuda || runtimes.cxx)
        strings_add(writer->arena, &libs, runtimes.cuda ? writer->dialect->cuda_libs : "-lstdc++");
    return libs;
}

static void write_group(struct writer *writer, struct outputs outputs, enum need need)
{
    const struct dialect *dialect = writer->dialect;
    struct buffer group = {0};
    for (const struct output *at = outputs.items; at < outputs.items + outputs.count; at++)
        if (at->need == need)
            dialect->add_source(&group, at->name, quote_all(writer, at->flags));
    struct strings libs = runtime_libs(writer, outputs, need);
    if (libs.count)
        dialect->add_libs(&group, strings_join(writer->arena, libs, " "));

    const char *condition = dialect->conditions[need];
    if (group.length)
        buffer_printf(&writer->out, "\n%s%s%s", condition ? condition : "", group.data,
                      condition ? dialect->end : "");
    buffer_free(&group);
}

static char *write_file(struct arena *arena, const struct dialect *dialect,
                        const struct emit_options *options, struct outputs outputs)
{
    struct writer writer = {.arena = arena,
                            .dialect = dialect,
                            .root = options->root,
                            .way_to_root = buildfile_way(arena, options->out, options->root)};
    buffer_printf(&writer.out, "# " OUTPUT_MARK "\n#\n%s", embedded_text(dialect->head));
    /* Before the runtimes, which these may need. */
    if (options->libs.count)
        dialect->add_libs(&writer.out, quote_all(&writer, options->libs));

    bool cuda = false;
    for (size_t i = 0; i < outputs.count; i++)
        cuda |= is_cuda_source(&outputs.items[i]);
    if (cuda)
        buffer_printf(&writer.out, "\n%s", embedded_text(dialect->cuda));
    for (enum need need = NEED_ALWAYS; need < NEED_COUNT; need++)
        write_group(&writer, outputs, need);
    buffer_putc(&writer.out, '\n');
    dialect->add_libs(&writer.out, "-lm");
    return buffer_finish(&writer.out, arena);
}

char *buildfile_make(struct arena *arena, const struct emit_options *options,
                     struct outputs outputs)
{
    return write_file(arena, &make, options, outputs);
}

char *buildfile_cmake(struct arena *arena, const struct emit_options *options,
                      struct outputs outputs)
{
    return write_file(arena, &cmake, options, outputs);
}
