#include "emit/archive.h"

#include "base/file.h"
#include "base/process.h"
#include "emit/claims.h"
#include "emit/linkscript.h"
#include "target/toolchain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From `out`, where the tools run, so that no absolute path gets into an object. */
#define OBJECTS OUTPUT_STATE "/objects"
#define STAMP OUTPUT_STATE "/library"
#define CLAIMS_SOURCE OUTPUT_STATE "/claims.c"
#define NEW_ARCHIVE OUTPUT_STATE "/new.a"

enum { LARGEST_ARCHIVE = 1 << 30, LONGEST_COMPLAINT = 3000 };

struct object {
    const struct output *source;
    const char *compiler;
    struct hash hash;
    const char *path; /* from `out` */
};

struct builder {
    struct arena *arena;
    const struct emit_options *options;
    struct object *objects;
    size_t count;
};

static const char *in_out(const struct builder *builder, const char *name)
{
    return path_join(builder->arena, builder->options->out, name);
}

static bool is_wanted(struct arena *arena, const struct output *output)
{
    struct compiler nvcc;
    struct error ignored;
    if (output->vacant || output->need == NEED_NEVER)
        return false;
    if (output->need == NEED_WITH_NVCC)
        return toolchain_find(arena, LANGUAGE_CUDA, &nvcc, &ignored);
    return output->need == NEED_ALWAYS ||
           output->need == (arch_of_this_cpu().level ? NEED_ON_X86 : NEED_ON_ARM);
}

static struct hash hash_headers(struct arena *arena, struct outputs outputs)
{
    struct strings texts = {0};
    for (size_t i = 0; i < outputs.count; i++)
        if (text_ends(outputs.items[i].name, ".h"))
            strings_add(arena, &texts, outputs.items[i].text);
    return hash_text(strings_join(arena, texts, ""));
}

/* The compiler's size and time stand for its version, which it would have to be run to tell. */
static bool add_object(struct builder *builder, const struct output *source, struct hash headers,
                       struct error *err)
{
    struct arena *arena = builder->arena;
    struct compiler compiler;
    struct stat info = {0};
    if (!toolchain_find(arena, source->language, &compiler, err))
        return error_set(err, "cannot compile %s for the library: %s", source->name, err->message);
    file_status(compiler.program, &info);

    struct hash hash = hash_text(arena_printf(
        arena, "%s\n%s %lld %lld\n%s\n%s\n%s", source->name, compiler.program,
        (long long)info.st_size, (long long)info.st_mtime, strings_join(arena, source->flags, "\n"),
        source->uses_headers ? headers.hex : "", source->text));
    const char *path = arena_printf(arena, OBJECTS "/%s/%s.o", hash.hex, source->name);
    APPEND(arena, builder->objects, builder->count,
           (struct object){source, compiler.program, hash, path});
    return true;
}

static const char *unfinished(struct arena *arena, const struct object *object)
{
    return arena_printf(arena, "%s/unfinished.o", path_folder(arena, object->path));
}

static const char *const *compile_command(struct arena *arena, const struct object *object)
{
    struct strings argv = {0};
    strings_add(arena, &argv, object->compiler);
    strings_add_all(arena, &argv, object->source->flags);
    /* Otherwise the names of nvcc's temporaries, with its process id, end up in the object. */
    if (object->source->language == LANGUAGE_CUDA)
        strings_add(arena, &argv, "--objdir-as-tempdir");
    const char *files[] = {"-c", object->source->name, "-o", unfinished(arena, object)};
    strings_add_all(arena, &argv, (struct strings){files, COUNT_OF(files)});
    return argv.items;
}

static bool check_tool(struct arena *arena, const char *tool, const char *subject,
                       const struct process_result *result, struct error *err)
{
    const char *output = text_trim(arena, buffer_text(&result->output));
    return process_succeeded(result) || error_set(err, "cannot make %s: %s %s:\n%s", subject,
                                                  path_name(tool), process_describe(arena, result),
                                                  text_shorten(arena, output, LONGEST_COMPLAINT));
}

static bool finish_object(const struct builder *builder, const struct object *object,
                          const struct process_result *result, struct error *err)
{
    struct arena *arena = builder->arena;
    if (!check_tool(arena, object->compiler, path_name(object->path), result, err))
        return false;
    note(builder->options->notes, NOTE_DETAIL, "compiled %s%s%s", object->source->name,
         result->output.length ? ":\n" : "", buffer_text(&result->output));
    const char *path = in_out(builder, object->path);
    return rename(in_out(builder, unfinished(arena, object)), path) == 0 ||
           error_set(err, "cannot write %s: %s", path, strerror(errno));
}

/* Objects that compile are kept even if another does not. */
static bool compile_stale(const struct builder *builder, struct error *err)
{
    struct arena *arena = builder->arena;
    struct process *processes = arena_alloc(arena, builder->count, sizeof *processes);
    struct process_result *results = arena_alloc(arena, builder->count, sizeof *results);
    for (size_t i = 0; i < builder->count; i++) {
        const char *path = in_out(builder, builder->objects[i].path);
        if (file_exists(path))
            continue;
        if (!file_make_folders(path_folder(arena, path), err))
            return false;
        processes[i] = (struct process){.argv = compile_command(arena, &builder->objects[i]),
                                        .folder = builder->options->out};
    }

    bool started = process_run_all(processes, builder->count, builder->options->jobs, results, err);
    bool ok = started;
    for (size_t i = 0; i < builder->count; i++) {
        struct error later;
        if (started && processes[i].argv)
            ok = finish_object(builder, &builder->objects[i], &results[i], ok ? err : &later) && ok;
        process_result_free(&results[i]);
    }
    return ok;
}

static bool run_tool(const struct builder *builder, struct process process, const char *subject,
                     struct error *err)
{
    struct process_result result;
    process.folder = builder->options->out;
    bool ok = process_run(&process, &result, err) &&
              check_tool(builder->arena, process.argv[0], subject, &result, err);
    process_result_free(&result);
    return ok;
}

static bool run_archiver(const struct builder *builder, struct error *err)
{
    struct arena *arena = builder->arena;
    const char *named = getenv("AR");
    struct strings argv = {0};
    strings_add(arena, &argv, named && *named ? named : "ar");
    strings_add(arena, &argv, "qcsD"); /* D: no times, owners or modes */
    strings_add(arena, &argv, NEW_ARCHIVE);
    for (size_t i = 0; i < builder->count; i++)
        strings_add(arena, &argv, builder->objects[i].path);

    unlink(in_out(builder, NEW_ARCHIVE));
    return run_tool(builder, (struct process){.argv = argv.items}, OUTPUT_LIBRARY, err);
}

static bool file_holds(const struct builder *builder, const char *name, const char *text)
{
    struct buffer contents = {0};
    struct error ignored;
    bool same = file_read(in_out(builder, name), LARGEST_ARCHIVE, &contents, &ignored) &&
                text_equal(buffer_text(&contents), text);
    buffer_free(&contents);
    return same;
}

/* The source is absent while the object is made, so that it can serve as its stamp. */
static bool update_claims(const struct builder *builder, struct error *err)
{
    const char *text = claims_text(builder->arena, builder->options);
    if (file_exists(in_out(builder, CLAIMS_OBJECT)) && file_holds(builder, CLAIMS_SOURCE, text))
        return true;
    struct compiler cc;
    if (!toolchain_find(builder->arena, LANGUAGE_C, &cc, err))
        return false;
    const char *object = CLAIMS_OBJECT,
               *argv[] = {cc.program, "-c", "-xc", "-", "-o", object, NULL};
    unlink(in_out(builder, CLAIMS_SOURCE));
    return run_tool(builder, (struct process){.argv = argv, .input = text}, object, err) &&
           file_write(in_out(builder, CLAIMS_SOURCE), text, strlen(text), err);
}

static const char *stamp_text(const struct builder *builder, const struct buffer *archive)
{
    struct buffer text = {0};
    buffer_printf(&text, "kforge library 1\n%s\n",
                  hash_bytes(buffer_text(archive), archive->length).hex);
    for (size_t i = 0; i < builder->count; i++)
        buffer_printf(&text, "%s\n", builder->objects[i].path);
    return buffer_finish(&text, builder->arena);
}

static bool is_current(const struct builder *builder)
{
    struct buffer archive = {0};
    struct error ignored;
    bool current =
        file_read(in_out(builder, OUTPUT_LIBRARY), LARGEST_ARCHIVE, &archive, &ignored) &&
        file_holds(builder, STAMP, stamp_text(builder, &archive));
    buffer_free(&archive);
    return current;
}

static bool publish(const struct builder *builder, size_t *changed, struct error *err)
{
    struct buffer archive = {0};
    bool rewritten = false;
    bool ok = file_read(in_out(builder, NEW_ARCHIVE), LARGEST_ARCHIVE, &archive, err);
    const char *stamp = stamp_text(builder, &archive);
    ok =
        ok && file_write(in_out(builder, STAMP), stamp, strlen(stamp), err) &&
        file_update(in_out(builder, OUTPUT_LIBRARY), archive.data, archive.length, &rewritten, err);
    *changed += rewritten;
    unlink(in_out(builder, NEW_ARCHIVE));
    buffer_free(&archive);
    return ok;
}

static void remove_old_objects(const struct builder *builder)
{
    struct strings present, wanted = {0};
    struct error ignored;
    file_list(builder->arena, in_out(builder, OBJECTS), &present, &ignored);
    for (size_t i = 0; i < builder->count; i++)
        strings_add(builder->arena, &wanted, builder->objects[i].hash.hex);
    for (size_t i = 0; i < present.count; i++) {
        struct hash hash;
        if (hash_parse(present.items[i], &hash) && !strings_has(wanted, hash.hex))
            file_remove_tree(path_join(builder->arena, in_out(builder, OBJECTS), hash.hex));
    }
}

bool archive_update(struct arena *arena, const struct emit_options *options, struct outputs outputs,
                    size_t *changed, struct error *err)
{
    struct builder builder = {.arena = arena, .options = options};
    struct hash headers = hash_headers(arena, outputs);
    struct outputs wanted = {0};
    for (size_t i = 0; i < outputs.count; i++)
        if (is_wanted(arena, &outputs.items[i]))
            APPEND(arena, wanted.items, wanted.count, outputs.items[i]);
    for (size_t i = 0; i < wanted.count; i++)
        if (!add_object(&builder, &wanted.items[i], headers, err))
            return false;
    if (options->link &&
        (!update_claims(&builder, err) || !linkscript_update(arena, options, wanted, changed, err)))
        return false;
    if (is_current(&builder))
        return true;
    if (!compile_stale(&builder, err) || !run_archiver(&builder, err) ||
        !publish(&builder, changed, err))
        return false;
    remove_old_objects(&builder);
    return true;
}

bool archive_discard(struct arena *arena, const char *out)
{
    return file_exists(path_join(arena, out, STAMP)) &&
           unlink(path_join(arena, out, OUTPUT_LIBRARY)) == 0;
}
