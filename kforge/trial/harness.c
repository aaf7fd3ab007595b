#include "trial/harness.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/reaper.h"

#include <string.h>
#include <sys/stat.h>

enum { PARTS = 3, LARGEST_PART = 256 << 20 };

static const char SOURCES[] = "kforge/trial/harness/";

struct part {
    const char *name;
    struct strings argv;
    const char *kept, *made; /* in the cache, and in this run's folder */
};

static struct part describe(struct arena *arena, const char *name, struct compiler compiler,
                            const char *words)
{
    struct part part = {.name = name};
    strings_add(arena, &part.argv, compiler.program);
    strings_add_all(arena, &part.argv, text_split(arena, words, " "));
    strings_add(arena, &part.argv, "-o");
    strings_add(arena, &part.argv, name);
    return part;
}

static struct part describe_cuda(const struct workshop *workshop, struct arena *arena,
                                 const char *name, const char *words)
{
    int level = workshop->options->arch.level;
    return describe(
        arena, name, workshop->nvcc,
        arena_printf(arena,
                     "-std=c++17 -O2 -D_GNU_SOURCE -gencode=arch=compute_%d,code=sm_%d -ldl %s",
                     level, level, words));
}

static size_t list_parts(const struct workshop *workshop, struct arena *arena, bool gpu,
                         struct part *parts)
{
    static const char on_cpu[] = "-std=gnu11 -O1 -D_GNU_SOURCE -fopenmp runner.c runner_cpu.c -ldl";
    size_t count = 0;
    if (gpu) {
        parts[count] =
            describe_cuda(workshop, arena, "runner", "-cudart=none runner.c runner_cuda.cu");
        strings_add_all(arena, &parts[count++].argv, workshop_cuda_runtime(workshop, arena));
        parts[count++] = describe_cuda(workshop, arena, "machine.so",
                                       "-shared -Xcompiler=-fPIC machine_cuda.cu");
    } else {
        parts[count++] = describe(arena, "runner", workshop->cc, on_cpu);
    }
    /* Its CUDA runtime is static, so that it cannot be mixed up with PyTorch's. */
    if (workshop->options->kernel->module)
        parts[count++] = gpu ? describe_cuda(workshop, arena, "runner" HARNESS_AS_LIBRARY,
                                             "-shared -Xcompiler=-fPIC runner.c runner_cuda.cu")
                             : describe(arena, "runner" HARNESS_AS_LIBRARY, workshop->cc,
                                        arena_printf(arena, "-shared -fPIC %s", on_cpu));
    return count;
}

/* Names all that a part is made from: the sources, the command, and this very compiler. */
static struct hash fingerprint(struct arena *arena, const struct part *part)
{
    struct stat compiler = {0};
    stat(part->argv.items[0], &compiler);
    struct buffer material = {0};
    buffer_printf(&material, "%s\n%lld %lld\n", strings_join(arena, part->argv, " "),
                  (long long)compiler.st_size, (long long)compiler.st_mtime);
    for (size_t i = 0; i < embedded_count; i++)
        if (text_starts(embedded_files[i].path, SOURCES))
            buffer_puts(&material, embedded_files[i].text);
    return hash_text(buffer_finish(&material, arena));
}

/* A kept part ends with a hash of the rest, so a damaged one is compiled again and never run. */
static bool fetch(const struct part *part)
{
    struct error ignored;
    struct buffer bytes = {0};
    bool sound =
        file_read(part->kept, LARGEST_PART, &bytes, &ignored) && bytes.length > HASH_DIGITS;
    size_t length = bytes.length - HASH_DIGITS;
    sound = sound && text_equal(hash_bytes(bytes.data, length).hex, bytes.data + length) &&
            file_write(part->made, bytes.data, length, &ignored) && chmod(part->made, S_IRWXU) == 0;
    buffer_free(&bytes);
    return sound;
}

/* A cache that cannot be written only costs the compile again. */
static void keep(const struct part *part)
{
    struct error ignored;
    struct buffer bytes = {0};
    if (file_read(part->made, LARGEST_PART, &bytes, &ignored)) {
        struct hash hash = hash_bytes(bytes.data, bytes.length);
        buffer_puts(&bytes, hash.hex);
        (void)file_write(part->kept, bytes.data, bytes.length, &ignored);
    }
    buffer_free(&bytes);
}

static bool write_sources(struct arena *arena, const char *folder, struct error *err)
{
    for (size_t i = 0; i < embedded_count; i++) {
        const struct embedded_file *file = &embedded_files[i];
        if (text_starts(file->path, SOURCES) &&
            !file_write(path_join(arena, folder, path_name(file->path)), file->text,
                        strlen(file->text), err))
            return false;
    }
    return true;
}

bool harness_build(const struct workshop *workshop, struct arena *arena, bool gpu,
                   struct harness *harness, struct error *err)
{
    const char *folder = reaper_scratch_folder(arena, err);
    if (!folder || !write_sources(arena, folder, err))
        return false;

    struct part parts[PARTS] = {0};
    struct process compiles[PARTS] = {0};
    struct process_result results[PARTS];
    size_t count = list_parts(workshop, arena, gpu, parts);
    for (size_t i = 0; i < count; i++) {
        parts[i].made = path_join(arena, folder, parts[i].name);
        parts[i].kept = arena_printf(arena, "%s/harness/%s", workshop->options->cache_dir,
                                     fingerprint(arena, &parts[i]).hex);
        if (!fetch(&parts[i]))
            compiles[i] = (struct process){.argv = parts[i].argv.items, .folder = folder};
    }

    bool ok = process_run_all(compiles, count, PARTS, results, err);
    for (size_t i = 0; i < count; i++) {
        if (ok && !process_succeeded(&results[i]))
            ok = error_set(err, "%s cannot compile the judge's harness:\n%s",
                           parts[i].argv.items[0], buffer_text(&results[i].output));
        if (ok && compiles[i].argv)
            keep(&parts[i]);
        process_result_free(&results[i]);
    }
    *harness = (struct harness){parts[0].made, parts[1].made};
    return ok;
}
