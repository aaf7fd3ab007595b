#include "emit/header.h"

#include "emit/wrap.h"
#include "kernel/unit.h"

static const char OWN_TYPES[] =
    "bool char const double float int long short signed unsigned void volatile";

bool header_lists_gpu(const struct emit_options *options)
{
    for (size_t i = 0; i < options->arch_count; i++)
        if (options->archs[i].gpu)
            return true;
    return false;
}

bool header_offers(const struct emit_options *options, const struct kernel *kernel, bool gpu)
{
    return kernel->language == LANGUAGE_CUDA ? gpu : !gpu || header_lists_gpu(options);
}

char *header_name(struct arena *arena, const struct emit_options *options,
                  const struct kernel *kernel, bool gpu)
{
    struct kernel named = *kernel;
    if (options->name_space)
        named.name = arena_printf(arena, "%s_%s", options->name_space, kernel->name);
    return unit_public_name(arena, &named, gpu);
}

/* CUDA's element types are all structs, and are only pointed to, so their names are enough. */
static void collect_structs(struct arena *arena, const struct kernel *kernel,
                            struct strings *structs)
{
    struct strings own = text_split(arena, OWN_TYPES, " ");
    for (size_t i = 0; i < kernel->param_count; i++) {
        struct strings words = text_split(arena, kernel->params[i].spelling, " *");
        for (const char **word = words.items; *word; word++)
            if (!strings_has(own, *word) && !text_ends(*word, "_t") &&
                !strings_has(*structs, *word))
                strings_add(arena, structs, *word);
    }
}

static void add_types(struct buffer *out, struct arena *arena, const struct emit_options *options)
{
    struct strings structs = {0};
    bool streams = false;
    for (size_t i = 0; i < options->kernel_count; i++) {
        collect_structs(arena, options->kernels[i].kernel, &structs);
        streams |= header_offers(options, options->kernels[i].kernel, true);
    }
    buffer_puts(out, "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n");
    if (streams || structs.count)
        buffer_puts(out, "\n/* As CUDA's headers declare them; include those before or after, or "
                         "not at all. */\n");
    if (streams)
        buffer_puts(out, "typedef struct CUstream_st *cudaStream_t;\n");
    strings_sort(structs);
    for (size_t i = 0; i < structs.count; i++)
        buffer_printf(out, "typedef struct %s %s;\n", structs.items[i], structs.items[i]);
}

/* A module's sizes are in no parameter, so callers need to be told them. */
static void add_sizes(struct buffer *out, struct arena *arena, const struct kernel *kernel)
{
    struct strings lines = text_split(arena, kernel_contract(arena, kernel), "\n");
    buffer_printf(out, "/* The module %s. A call that no winner serves returns %d.\n",
                  kernel->function, KERNEL_UNSERVED);
    buffer_printf(out, " *   %s\n */\n", strings_join(arena, lines, "\n *   "));
}

static void add_functions(struct buffer *out, struct arena *arena,
                          const struct emit_options *options, const struct kernel *kernel)
{
    const char *on_device = header_name(arena, options, kernel, true);
    buffer_putc(out, '\n');
    if (kernel->module)
        add_sizes(out, arena, kernel);
    if (header_offers(options, kernel, true))
        wrap_code(out, "%s;", unit_declaration(arena, kernel, on_device, true));
    else
        buffer_printf(out, "/* %s needs a GPU in the setting `arch`. */\n", on_device);
    if (header_offers(options, kernel, false))
        wrap_code(
            out, "%s;",
            unit_declaration(arena, kernel, header_name(arena, options, kernel, false), false));
}

char *header_text(struct arena *arena, const struct emit_options *options)
{
    struct buffer body = {0}, out = {0};
    add_types(&body, arena, options);
    buffer_puts(&body, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    for (size_t i = 0; i < options->kernel_count; i++)
        add_functions(&body, arena, options, options->kernels[i].kernel);
    buffer_puts(&body, "\n#ifdef __cplusplus\n}\n#endif\n");

    wrap_open_heading(&out);
    wrap_paragraph(&out, "",
                   "kf_NAME takes device pointers, and kf_NAME_cpu host pointers. Each returns 0 "
                   "or a CUDA error code. A call goes to a winner if one was tested for it, and "
                   "otherwise to the reference; KFORGE_TRACE=1 shows which, and why.");
    wrap_close_heading(&out);
    /* A guard of its own, so that one file can include the headers of two projects. */
    const char *guard = arena_printf(arena, "KFORGE_KERNELS_%.12s_H", hash_text(body.data).hex);
    buffer_printf(&out, "#ifndef %s\n#define %s\n\n%s\n#endif\n", guard, guard, body.data);
    buffer_free(&body);
    return buffer_finish(&out, arena);
}
