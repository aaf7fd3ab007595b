#include "emit/dropin.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "emit/buildfile.h"
#include "emit/header.h"
#include "target/toolchain.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From `out`. */
#define STAMP OUTPUT_STATE "/torch-library"
#define UNFINISHED OUTPUT_STATE "/new.so"

enum { FORMAT = 1 }; /* of the facts in kf_NAME.py, which kforge_torch.py checks */
enum { LARGEST_STAMP = 4096, LONGEST_COMPLAINT = 3000 };

static const char *const devices[] = {"cpu", "cuda"}; /* by whether it is a GPU */

static bool has_winner(const struct emit_options *options, const struct emit_kernel *item, bool gpu)
{
    for (size_t i = 0; item->kernel->module && item->entries && i < options->arch_count; i++)
        if (options->archs[i].gpu == gpu && item->entries[i] &&
            !entry_is_unbeaten(item->entries[i]))
            return true;
    return false;
}

/* The contract is covered too, since a module that reads its environment can have several. */
static struct hash identity(struct arena *arena, const struct kernel *kernel)
{
    return hash_text(arena_printf(arena, "%s %s", kernel->key.hex, kernel->module_contract));
}

/* With the project's namespace, if it has one. */
static const char *operator_name(struct arena *arena, const struct emit_options *options,
                                 const struct kernel *kernel)
{
    return header_name(arena, options, kernel, true) + strlen("kf_");
}

/* As in a URL, since a Python file may declare any encoding. */
static const char *escape_bytes(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at > '~' || *at == '%')
            buffer_printf(&out, "%%%02X", *at);
        else
            buffer_putc(&out, (char)*at);
    return buffer_finish(&out, arena);
}

/* The files go as they were hashed, so that an edited comment changes nothing here. */
static const char *put_snapshot(struct arena *arena, struct json *out, const struct json *module)
{
    json_put_string(out, "class", json_string(module, "class", ""));
    json_put_string(out, "module", json_string(module, "module", ""));
    struct json *search = json_put(out, "search", json_new_array());
    for (const struct json *at = json_first(json_get(module, "search")); at; at = json_next(at))
        json_put_string(search, NULL, json_string(at, NULL, ""));
    struct json *files = json_put(out, "files", json_new_array());
    const struct json *first = json_first(json_get(module, "files"));
    for (const struct json *at = first; at; at = json_next(at)) {
        struct json *file = json_put(files, NULL, json_new_object());
        json_put_string(file, "path", json_string(at, "path", ""));
        json_put_string(file, "code", escape_bytes(arena, json_string(at, "code", "")));
    }
    return json_copy_string(arena, first, "path", "");
}

/* JSON without true, false or null is Python too. */
static const char *facts_text(struct arena *arena, const struct emit_options *options,
                              const struct emit_kernel *item)
{
    const struct kernel *kernel = item->kernel;
    struct json *facts = json_new_object();
    struct json *module = json_parse(kernel->module, strlen(kernel->module));
    json_put_number(facts, "format", FORMAT);
    json_put_string(facts, "name", operator_name(arena, options, kernel));
    json_put_string(facts, "key", identity(arena, kernel).hex);
    struct json *served = json_put(facts, "devices", json_new_array());
    for (int gpu = 0; gpu < 2; gpu++)
        if (has_winner(options, item, gpu))
            json_put_string(served, NULL, devices[gpu]);
    json_put(facts, "contract",
             json_parse(kernel->module_contract, strlen(kernel->module_contract)));
    const char *path = put_snapshot(arena, json_put(facts, "snapshot", json_new_object()), module);
    const char *top = arena_strndup(arena, kernel->path, strlen(kernel->path) - strlen(path));
    json_put_string(facts, "top",
                    arena_printf(arena, ".%s", buildfile_way(arena, options->out, top)));
    const char *text = text_printable(arena, json_print(arena, facts, true));
    json_free(module);
    json_free(facts);
    return text;
}

static void add_file(struct arena *arena, struct outputs *outputs, const char *stem,
                     const char *text)
{
    APPEND(arena, outputs->items, outputs->count,
           (struct output){.name = arena_printf(arena, "%s.py", stem),
                           .text = arena_printf(arena, "# " OUTPUT_MARK "\n%s", text)});
}

void dropin_list(struct arena *arena, const struct emit_options *options, struct outputs *outputs)
{
    size_t before = outputs->count;
    for (size_t i = 0; i < options->kernel_count; i++) {
        const struct kernel *kernel = options->kernels[i].kernel;
        if (kernel->module)
            add_file(arena, outputs, header_name(arena, options, kernel, true),
                     arena_printf(arena,
                                  "\"\"\"A drop-in replacement for the module %s.\"\"\"\n\n"
                                  "import kforge_torch\n\n_FACTS = %s\n\n"
                                  "%s = kforge_torch.replace(__name__, __file__, _FACTS)\n",
                                  kernel->function,
                                  facts_text(arena, options, &options->kernels[i]),
                                  kernel->function));
    }
    if (outputs->count == before)
        return;
    static const char *const shared[] = {"kforge_module", "kforge_values", "kforge_torch"};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        add_file(arena, outputs, shared[i],
                 embedded_text(arena_printf(arena, "kforge/pytorch/python/%s.py", shared[i])));
}

/* Each name draws in its own objects and no others, so the project's `libs` are not needed. */
static bool add_exports(struct arena *arena, const struct emit_options *options, bool gpu,
                        struct strings *argv)
{
    size_t before = argv->count;
    for (size_t i = 0; i < options->kernel_count; i++) {
        const struct kernel *kernel = options->kernels[i].kernel;
        const char *name = header_name(arena, options, kernel, gpu);
        if (has_winner(options, &options->kernels[i], gpu))
            strings_add(arena, argv,
                        arena_printf(arena, "-Wl,-u,%s,--defsym=kforge_%s_%s=%s", name,
                                     identity(arena, kernel).hex, devices[gpu], name));
    }
    return argv->count > before;
}

static void add_words(struct arena *arena, struct strings *argv, const char *words)
{
    strings_add_all(arena, argv, text_split(arena, words, " "));
}

/* Leaves `argv` empty if no module has a winner. */
static bool link_command(struct arena *arena, const struct emit_options *options,
                         struct strings *argv, struct error *err)
{
    struct strings exports = {0};
    bool cpu = add_exports(arena, options, false, &exports);
    bool gpu = add_exports(arena, options, true, &exports);
    struct compiler cc, nvcc;
    if (!exports.count)
        return true;
    if (!toolchain_find(arena, LANGUAGE_C, &cc, err) ||
        (gpu && !toolchain_find(arena, LANGUAGE_CUDA, &nvcc, err)))
        return false;
    strings_add(arena, argv, cc.program);
    add_words(arena, argv, "-shared -Wl,-Bsymbolic -Wl,-z,defs -o " UNFINISHED);
    strings_add_all(arena, argv, exports);
    add_words(arena, argv, cpu ? OUTPUT_LIBRARY " -fopenmp -lm" : OUTPUT_LIBRARY " -lm");
    const char *folder = gpu ? toolchain_cuda_libraries(arena, nvcc) : NULL;
    if (folder)
        strings_add(arena, argv, arena_printf(arena, "-L%s", folder));
    if (gpu) /* a runtime of its own, whichever PyTorch has */
        add_words(arena, argv, "-lcudart_static -lstdc++ -ldl -lrt -lpthread");
    return true;
}

static const char *stamp_text(struct arena *arena, const char *out, struct strings argv)
{
    struct stat archive = {0};
    file_status(path_join(arena, out, OUTPUT_LIBRARY), &archive);
    return arena_printf(arena, "kforge torch library 1\n%s %lld %lld.%09ld\n",
                        hash_text(strings_join(arena, argv, "\n")).hex, (long long)archive.st_size,
                        (long long)archive.st_mtim.tv_sec, archive.st_mtim.tv_nsec);
}

static bool is_current(struct arena *arena, const char *out, const char *stamp)
{
    struct buffer old = {0};
    struct error ignored;
    (void)file_read(path_join(arena, out, STAMP), LARGEST_STAMP, &old, &ignored);
    return text_equal(buffer_finish(&old, arena), stamp) &&
           file_exists(path_join(arena, out, DROPIN_LIBRARY));
}

static bool run_linker(struct arena *arena, const char *out, struct strings argv, struct error *err)
{
    struct process_result result;
    bool ok = process_run(&(struct process){.argv = argv.items, .folder = out}, &result, err) &&
              (process_succeeded(&result) ||
               error_set(err, "cannot make " DROPIN_LIBRARY ": the linker %s:\n%s",
                         process_describe(arena, &result),
                         text_shorten(arena, buffer_text(&result.output), LONGEST_COMPLAINT)));
    process_result_free(&result);
    return ok;
}

bool dropin_link(struct arena *arena, const struct emit_options *options, size_t *changed,
                 struct error *err)
{
    const char *out = options->out, *library = path_join(arena, out, DROPIN_LIBRARY);
    struct strings argv = {0};
    if (!link_command(arena, options, &argv, err))
        return false;
    const char *stamp = stamp_text(arena, out, argv);
    if (is_current(arena, out, stamp))
        return true;
    *changed += dropin_discard(arena, out) || argv.count;
    if (!argv.count)
        return true;
    if (file_exists(library))
        return error_usage(err, "%s was not written by kforge, and is in the way", library);
    return run_linker(arena, out, argv, err) &&
           file_write(path_join(arena, out, STAMP), stamp, strlen(stamp), err) &&
           (rename(path_join(arena, out, UNFINISHED), library) == 0 ||
            error_set(err, "cannot write %s: %s", library, strerror(errno)));
}

bool dropin_discard(struct arena *arena, const char *out)
{
    return file_exists(path_join(arena, out, STAMP)) &&
           unlink(path_join(arena, out, DROPIN_LIBRARY)) == 0;
}
