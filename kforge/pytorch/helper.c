#include "pytorch/helper.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "base/reaper.h"
#include "pytorch/contract.h"

#include <stdlib.h>
#include <string.h>

#define SOURCES "kforge/pytorch/python/"

enum { DESCRIBE_SECONDS = 600, LARGEST_RESULT = 4 << 20, SHOWN_OUTPUT = 2000 };

static const char *python_name(void)
{
    const char *named = getenv("PYTHON");
    return named && *named ? named : "python3";
}

/* Absolute, since the helper starts in another folder. A link stays one, as a venv needs. */
static const char *find_python(struct arena *arena)
{
    const char *found = path_find_program(arena, python_name());
    const char *folder = found ? path_real(arena, path_folder(arena, found)) : NULL;
    return folder ? path_join(arena, folder, path_name(found)) : NULL;
}

const char *helper_version(struct arena *arena)
{
    const char *argv[] = {find_python(arena), "-c", "import torch; print(torch.__version__)", NULL};
    struct process_result result = {0};
    struct error ignored;
    bool found =
        argv[0] &&
        process_run(&(struct process){.argv = argv, .folder = "/", .timeout = DESCRIBE_SECONDS},
                    &result, &ignored) &&
        process_succeeded(&result);
    /* Warnings may come before it. */
    struct strings lines = text_split(arena, buffer_text(&result.output), "\n");
    process_result_free(&result);
    return found && lines.count
               ? arena_printf(arena, "%s, %s", lines.items[lines.count - 1], argv[0])
               : NULL;
}

static bool write_snapshot(struct arena *arena, const char *folder, const char *snapshot,
                           struct error *err)
{
    struct json *json = json_parse(snapshot, strlen(snapshot));
    bool ok = file_write_in(arena, folder, "snapshot.json", snapshot, err);
    for (const struct json *at = json_first(json_get(json, "files")); ok && at; at = json_next(at))
        ok = file_write_in(arena, path_join(arena, folder, "files"), json_string(at, "path", ""),
                           json_string(at, "text", ""), err);
    json_free(json);
    return ok;
}

/* Returns the folder, or NULL on an error. */
static const char *lay_out(struct arena *arena, const struct kernel *kernel, const char *verb,
                           struct strings *argv, struct error *err)
{
    const char *python = find_python(arena);
    if (!python) {
        error_fill(err, STATUS_FAILED, kernel->where,
                   "this module needs PyTorch, and there is no program '%s'; " HELPER_ADVICE,
                   python_name());
        return NULL;
    }
    const char *folder = reaper_scratch_folder(arena, err);
    if (!folder || !write_snapshot(arena, folder, kernel->module, err))
        return NULL;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, SOURCES) &&
            !file_write_in(arena, folder, path_name(file->path), file->text, err))
            return NULL;
    *argv = (struct strings){0};
    strings_add(arena, argv, python);
    strings_add(arena, argv, path_join(arena, folder, "kforge_helper.py"));
    strings_add(arena, argv, verb);
    return folder;
}

bool helper_serve_command(struct arena *arena, const struct kernel *kernel, struct strings *argv,
                          struct error *err)
{
    const char *folder = lay_out(arena, kernel, "serve", argv, err);
    return folder && file_write_in(arena, folder, "contract.json", kernel->module_contract, err);
}

/* The line that the helper blames, or else the annotation's. */
static struct location locate(struct arena *arena, const struct kernel *kernel,
                              const struct json *result)
{
    struct location where = kernel->where;
    struct json *snapshot = json_parse(kernel->module, strlen(kernel->module));
    for (const struct json *at = json_first(json_get(snapshot, "files")); at; at = json_next(at)) {
        if (!text_equal(json_string(at, "path", ""), json_string(result, "file", "")))
            continue;
        where = (struct location){.file = json_copy_string(arena, at, "shown", ""),
                                  .line = (int)json_integer(result, "line", 1),
                                  .text = json_copy_string(arena, at, "text", "")};
        for (int line = 1; line < where.line && strchr(where.text, '\n'); line++)
            where.text = strchr(where.text, '\n') + 1;
        where.column = (int)strspn(where.text, " \t") + 1;
    }
    json_free(snapshot);
    return where;
}

/* Its values are left to the oracle, since releases of PyTorch may name other ones. */
static bool has_tensors_of(struct arena *arena, const char *contract, const struct json *other)
{
    struct json *json = json_parse(contract, strlen(contract));
    bool same = true;
    for (const struct json *at = json_first(json); same && at; at = json_next(at)) {
        const struct json *twin = json_get(other, json_key(at));
        same = text_equal(json_key(at), "values") ||
               (twin && text_equal(json_print(arena, at, false), json_print(arena, twin, false)));
    }
    json_free(json);
    return same;
}

/* The C is written for the contract that was read now, and one from a cache could differ. */
static bool take_module(struct arena *arena, struct kernel *kernel, const struct json *result,
                        struct error *err)
{
    const char *contract = json_print(arena, json_get(result, "contract"), false);
    if (kernel->module_contract &&
        !has_tensors_of(arena, kernel->module_contract, json_get(result, "contract")))
        return error_at(err, kernel->where, "its tensors are not those that the cache describes");
    if (!kernel->module_contract &&
        !module_bind(arena, kernel, contract, json_string(result, "trace", ""), err))
        return false;
    if (json_get(result, "lowered"))
        kernel->lowered = json_copy_string(arena, result, "lowered", "");
    else
        kernel->unlowered =
            text_shorten(arena, json_copy_string(arena, result, "unlowered", ""), SHOWN_OUTPUT);
    return true;
}

static bool take_result(struct arena *arena, struct kernel *kernel, const struct json *result,
                        const struct process_result *run, struct error *err)
{
    if (json_get(result, "contract"))
        return take_module(arena, kernel, result, err);
    if (json_get(result, "error"))
        return error_at(err, locate(arena, kernel, result), "%s",
                        text_shorten(arena, json_string(result, "error", ""), SHOWN_OUTPUT));
    if (json_get(result, "absent"))
        error_fill(err, STATUS_FAILED, kernel->where,
                   "this module needs PyTorch, which %s cannot import (%s); " HELPER_ADVICE,
                   python_name(), json_string(result, "absent", ""));
    else
        error_fill(err, STATUS_FAILED, kernel->where, "%s %s while it read this module\n%s",
                   python_name(), process_describe(arena, run),
                   text_shorten(arena, buffer_text(&run->output), SHOWN_OUTPUT));
    return false;
}

static bool read_result(struct arena *arena, struct kernel *kernel, const char *folder,
                        const struct process_result *run, struct error *err)
{
    struct buffer text = {0};
    (void)file_read(path_join(arena, folder, "result.json"), LARGEST_RESULT, &text, err);
    struct json *result = json_parse(buffer_text(&text), text.length);
    bool ok = take_result(arena, kernel, result, run, err);
    json_free(result);
    buffer_free(&text);
    file_remove_tree(folder);
    return ok;
}

bool helper_describe(struct arena *arena, struct kernel *const *kernels, size_t count, int jobs,
                     struct error *err)
{
    struct process *processes = arena_alloc(arena, count, sizeof *processes);
    struct process_result *runs = arena_alloc(arena, count, sizeof *runs);
    for (size_t i = 0; i < count; i++) {
        struct strings argv;
        const char *folder = lay_out(arena, kernels[i], "describe", &argv, err);
        if (!folder)
            return false;
        processes[i] =
            (struct process){.argv = argv.items, .folder = folder, .timeout = DESCRIBE_SECONDS};
    }
    bool started = process_run_all(processes, count, jobs, runs, err), ok = started;
    for (size_t i = 0; i < count; i++) {
        struct error later;
        if (started)
            ok = read_result(arena, kernels[i], processes[i].folder, &runs[i], ok ? err : &later) &&
                 ok;
        process_result_free(&runs[i]);
    }
    return ok;
}
