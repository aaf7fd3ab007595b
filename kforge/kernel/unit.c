#include "kernel/unit.h"

#include "base/embedded.h"
#include "kernel/isolate.h"

#include <string.h>

enum { PREFIX_DIGITS = 10 };

/* An entry stands below text that may have made a macro of any ordinary name. */
static const char entry_mark[] = "kf_arg_";

/* How a function takes the kernel's parameters. */
struct form {
    const char *mark;                  /* before each name */
    const char *last_type, *last_name; /* of one more parameter; NULL: none */
    bool writable;
};

static struct form public_form(struct arena *arena, const struct kernel *kernel, bool gpu)
{
    const char *stream = "stream";
    while (kernel_param(kernel, stream))
        stream = arena_printf(arena, "%s_", stream);
    return gpu ? (struct form){"", "cudaStream_t", stream, false} : (struct form){.mark = ""};
}

static struct form entry_form(bool gpu)
{
    return gpu ? (struct form){entry_mark, "cudaStream_t", "kf_stream", false}
               : (struct form){.mark = entry_mark};
}

static char *declare(struct arena *arena, const struct kernel *kernel, const char *name,
                     struct form form)
{
    struct strings params = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const char *type = kernel->params[i].spelling;
        type += form.writable && text_starts(type, "const ") ? strlen("const ") : 0;
        strings_add(arena, &params,
                    arena_printf(arena, "%s%s%s%s", type, text_ends(type, "*") ? "" : " ",
                                 form.mark, kernel->params[i].name));
    }
    if (form.last_type)
        strings_add(arena, &params, arena_printf(arena, "%s %s", form.last_type, form.last_name));
    return arena_printf(arena, "int %s(%s)", name,
                        params.count ? strings_join(arena, params, ", ") : "void");
}

/* The form's last parameter goes before the one at `last_position`, or nowhere if that is -1. */
static char *pass(struct arena *arena, const struct kernel *kernel, struct form form,
                  bool own_types, int last_position)
{
    struct strings arguments = {0};
    for (size_t i = 0; i <= kernel->param_count; i++) {
        if (form.last_name && (int)i == last_position)
            strings_add(arena, &arguments, form.last_name);
        if (i == kernel->param_count)
            break;
        const struct param *param = &kernel->params[i];
        const char *cast =
            own_types && param->own_type ? arena_printf(arena, "(%s)", param->own_type) : "";
        strings_add(arena, &arguments, arena_printf(arena, "%s%s%s", cast, form.mark, param->name));
    }
    return strings_join(arena, arguments, ", ");
}

char *unit_public_name(struct arena *arena, const struct kernel *kernel, bool gpu)
{
    return arena_printf(arena, "kf_%s%s", kernel->name, gpu ? "" : "_cpu");
}

char *unit_declaration(struct arena *arena, const struct kernel *kernel, const char *name, bool gpu)
{
    return declare(arena, kernel, name, public_form(arena, kernel, gpu));
}

char *unit_arguments(struct arena *arena, const struct kernel *kernel, bool gpu)
{
    return pass(arena, kernel, public_form(arena, kernel, gpu), false, (int)kernel->param_count);
}

static bool spells(const struct kernel *kernel, const char *part)
{
    for (size_t i = 0; i < kernel->param_count; i++)
        if (strstr(kernel->params[i].spelling, part))
            return true;
    return false;
}

char *unit_includes(struct arena *arena, const struct kernel *kernel, bool gpu)
{
    static const char *const headers[][2] = {{"bool", "stdbool.h"},
                                             {"_t", "stddef.h"},
                                             {"_t", "stdint.h"},
                                             {"__half", "cuda_fp16.h"},
                                             {"__nv_bfloat16", "cuda_bf16.h"}};
    struct buffer out = {0};
    buffer_puts(&out, gpu ? "#include <cuda_runtime.h>\n" : "");
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (spells(kernel, headers[i][0]))
            buffer_printf(&out, "#include <%s>\n", headers[i][1]);
    return buffer_finish(&out, arena);
}

/* The key covers the kernel's name and code, so other kernels and projects get other prefixes. */
static struct unit name_unit(struct arena *arena, const struct kernel *kernel,
                             enum language language, const char *purpose)
{
    struct hash hash =
        hash_text(arena_printf(arena, "%s %s %s", kernel->key.hex, kernel->name, purpose));
    const char *prefix = arena_printf(arena, "kf%.*s_", PREFIX_DIGITS, hash.hex);
    return (struct unit){
        .language = language, .prefix = prefix, .entry = arena_printf(arena, "%skf_entry", prefix)};
}

/* The unit's entry, to stand below its text. */
static char *entry_text(struct arena *arena, const struct kernel *kernel, struct unit unit,
                        struct form form, const char *body)
{
    const char *declaration = declare(arena, kernel, unit.entry, form);
    const char *includes = unit_includes(arena, kernel, false);
    if (unit.language != LANGUAGE_C)
        return arena_printf(arena, "\n%sextern \"C\" %s\n{\n%s}\n", includes, declaration, body);
    /* C would only warn about a function that is missing, or that takes other types. */
    return arena_printf(arena,
                        "\n%s#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
                        "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
                        "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
                        "%s;\n%s\n{\n%s}\n",
                        includes, declaration, declaration, body);
}

static char *reference_entry(struct arena *arena, const struct kernel *kernel, struct unit unit)
{
    bool cuda = kernel->language == LANGUAGE_CUDA;
    bool casts = !text_equal(kernel->function, KERNEL_LAUNCHER);
    struct form form = entry_form(cuda);
    const char *call = arena_printf(arena, "%s(%s)", kernel->function,
                                    pass(arena, kernel, form, casts, kernel->stream_position));
    if (!cuda)
        return entry_text(arena, kernel, unit, form,
                          arena_printf(arena, "    %s;\n    return 0;\n", call));

    const char *run =
        kernel->returns_status
            ? arena_printf(arena, "    cudaError_t kf_status = %s;\n", call)
            : arena_printf(arena, "    %s;\n    cudaError_t kf_status = cudaGetLastError();\n",
                           call);
    if (kernel->stream_position >= 0)
        return entry_text(arena, kernel, unit, form,
                          arena_printf(arena, "%s    return kf_status;\n", run));
    const char *body =
        arena_printf(arena,
                     "    if (cudaError_t kf_failure = kf_order_streams(kf_stream, 0))\n"
                     "        return kf_failure;\n%s"
                     "    cudaError_t kf_ordered = kf_order_streams(0, kf_stream);\n"
                     "    return kf_status ? kf_status : kf_ordered;\n",
                     run);
    return arena_printf(arena, "\n%s%s", embedded_text("kforge/kernel/glue/order.cuh"),
                        entry_text(arena, kernel, unit, form, body));
}

static struct unit around_slice(struct arena *arena, const struct kernel *kernel, struct unit unit,
                                const char *entry)
{
    struct isolation isolation = {
        .language = unit.language, .flags = kernel->flags, .prefix = unit.prefix};
    unit.text = isolate(arena, arena_printf(arena, "%s%s", kernel->slice, entry), &isolation);
    return unit;
}

struct unit unit_reference(struct arena *arena, const struct kernel *kernel)
{
    struct unit unit = name_unit(arena, kernel, kernel->language, "reference");
    return around_slice(arena, kernel, unit, reference_entry(arena, kernel, unit));
}

struct unit unit_original(struct arena *arena, const struct kernel *kernel)
{
    struct unit unit = name_unit(arena, kernel, kernel->language, "reference");
    unit.text =
        arena_printf(arena, "#define main %smain\n#include \"%s\"\n%s%s", unit.prefix, kernel->path,
                     kernel->added ? kernel->added : "", reference_entry(arena, kernel, unit));
    return unit;
}

struct unit unit_inputs(struct arena *arena, const struct kernel *kernel)
{
    struct unit unit = name_unit(arena, kernel, kernel->language, "inputs");
    struct form form = {entry_mark, "unsigned", "kf_seed", true};
    const char *body = arena_printf(arena, "    %s(%s);\n    return 0;\n", kernel->inputs,
                                    pass(arena, kernel, form, true, (int)kernel->param_count));
    return around_slice(arena, kernel, unit, entry_text(arena, kernel, unit, form, body));
}

struct unit unit_winner(struct arena *arena, const struct kernel *kernel, const char *arch,
                        size_t shape, const char *source)
{
    bool gpu = text_starts(arch, "sm_");
    struct unit unit = name_unit(arena, kernel, gpu ? LANGUAGE_CUDA : LANGUAGE_C,
                                 arena_printf(arena, "winner %s %zu", arch, shape));
    struct isolation isolation = {.language = unit.language,
                                  .prefix = unit.prefix,
                                  .also = unit_public_name(arena, kernel, gpu)};
    struct form form = entry_form(gpu);
    const char *body = arena_printf(arena, "    return %s%s(%s);\n", unit.prefix, isolation.also,
                                    pass(arena, kernel, form, false, (int)kernel->param_count));
    unit.text = arena_printf(arena, "%s%s%s", isolate(arena, source, &isolation),
                             text_ends(source, "\n") ? "" : "\n",
                             entry_text(arena, kernel, unit, form, body));
    return unit;
}

static bool is_unsized(const struct kernel *kernel, const struct param *param)
{
    struct bindings extras = kernel->shapes->extras;
    for (size_t i = 0; i < extras.count; i++)
        for (size_t axis = 0; axis < param->rank; axis++)
            if (expr_uses(param->extents[axis], extras.items[i].name))
                return true;
    return false;
}

static void print_mirror(struct buffer *out, struct arena *arena, const struct kernel *kernel,
                         const struct param *param)
{
    bool unsized = is_unsized(kernel, param);
    buffer_printf(out, "        {%s%s, %zuLL", entry_mark, param->name,
                  scalar_info[param->type].size * (size_t)param->lanes);
    for (size_t axis = 0; axis < param->rank && !unsized; axis++)
        buffer_printf(out, " * %s", expr_c_text(arena, param->extents[axis], entry_mark));
    buffer_printf(out, ", %s, %s, NULL, NULL, NULL},\n", unsized ? "true" : "false",
                  param->role == ROLE_IN ? "false" : "true");
}

struct unit unit_bridge(struct arena *arena, const struct kernel *kernel)
{
    struct unit unit = name_unit(arena, kernel, LANGUAGE_CUDA, "bridge");
    const char *reference = name_unit(arena, kernel, kernel->language, "reference").entry;
    struct buffer body = {0};
    struct strings arguments = {0};
    int count = 0;
    buffer_puts(&body, "    kf_mirror kf_mirrors[] = {\n");
    for (const struct param *param = kernel->params; param < kernel->params + kernel->param_count;
         param++) {
        if (param_is_buffer(param))
            print_mirror(&body, arena, kernel, param);
        strings_add(arena, &arguments,
                    param_is_buffer(param)
                        ? arena_printf(arena, "(%s)kf_mirrors[%d].host", param->spelling, count++)
                        : arena_printf(arena, "%s%s", entry_mark, param->name));
    }
    buffer_printf(&body,
                  "    };\n    int kf_status = kf_mirror_fetch(kf_mirrors, %d, kf_stream);\n"
                  "    if (!kf_status)\n        kf_status = %s(%s);\n"
                  "    return kf_mirror_finish(kf_mirrors, %d, kf_stream, kf_status);\n",
                  count, reference, strings_join(arena, arguments, ", "), count);
    unit.text = arena_printf(
        arena, "%s\n%sextern \"C\" %s;\n%s", embedded_text("kforge/kernel/glue/mirror.cuh"),
        unit_includes(arena, kernel, false), declare(arena, kernel, reference, entry_form(false)),
        entry_text(arena, kernel, unit, entry_form(true), buffer_finish(&body, arena)));
    return unit;
}
