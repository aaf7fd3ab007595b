#include "trial/workshop.h"

#include "base/file.h"
#include "base/reaper.h"
#include "trial/check.h"
#include "trial/inspect.h"
#include "trial/thunk.h"

#include <string.h>

enum { MOST_UNITS = 2, COMPILE_SECONDS = 300, LARGEST_OUTPUT = 256 << 20 };

static const size_t COMPILER_BYTES = (size_t)8 << 30;

/* A program on its way: the reference of plain code needs a second unit on a GPU, the bridge. */
struct job {
    struct program *program;
    struct unit units[MOST_UNITS];
    size_t unit_count;
    const char *work; /* holds what the compiler makes, and goes when the library is linked */
};

bool workshop_open(struct arena *arena, const struct judge_options *options,
                   struct workshop *workshop, struct error *err)
{
    *workshop = (struct workshop){.options = options};
    if (!toolchain_find(arena, LANGUAGE_C, &workshop->cc, err) ||
        (options->arch.gpu && !toolchain_find(arena, LANGUAGE_CUDA, &workshop->nvcc, err)))
        return false;
    struct strings roots = {0};
    if (options->arch.gpu)
        strings_add(arena, &roots, workshop->nvcc.root);
    strings_add(arena, &roots, workshop->cc.root);
    /* A link to the compiler may stand outside its root. */
    strings_add(arena, &roots, path_folder(arena, path_folder(arena, workshop->cc.program)));
    workshop->shelf = reaper_scratch_folder(arena, err);
    return workshop->shelf &&
           jail_open(arena, options->confinement, roots, options->notes, &workshop->jail, err);
}

struct strings workshop_cuda_runtime(const struct workshop *workshop, struct arena *arena)
{
    struct strings flags = {0};
    const char *folder = toolchain_cuda_libraries(arena, workshop->nvcc);
    const char *search[] = {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder};
    if (folder)
        strings_add_all(arena, &flags, (struct strings){search, COUNT_OF(search)});
    strings_add(arena, &flags, "-lcudart");
    return flags;
}

static void add_words(struct arena *arena, struct strings *argv, const char *words)
{
    strings_add_all(arena, argv, text_split(arena, words, " "));
}

static void choose_units(const struct judge_options *options, struct arena *arena, struct job *job)
{
    const struct program *program = job->program;
    const struct kernel *kernel = program->kernel;
    job->unit_count = 1;
    if (program->kind == PROGRAM_CANDIDATE) {
        job->units[0] =
            unit_winner(arena, kernel, options->arch.name, options->shape, program->source);
    } else if (program->kind == PROGRAM_INPUTS) {
        job->units[0] = unit_inputs(arena, kernel);
    } else {
        job->units[0] = program->kind == PROGRAM_ORIGINAL ? unit_original(arena, kernel)
                                                          : unit_reference(arena, kernel);
        if (options->arch.gpu && kernel->language != LANGUAGE_CUDA)
            job->units[job->unit_count++] = unit_bridge(arena, kernel);
    }
}

/* Messages quote this name. It is the same for every candidate, so equal code gives equal objects.
 */
static const char *unit_stem(const struct job *job, size_t unit)
{
    return job->program->kind == PROGRAM_CANDIDATE ? "candidate" : unit ? "bridge" : "reference";
}

static const char *unit_file(struct arena *arena, const struct job *job, size_t unit)
{
    return arena_printf(arena, "%s%s", unit_stem(job, unit),
                        toolchain_extension(job->units[unit].language));
}

static bool lay_out(const struct workshop *workshop, struct arena *arena, struct arena *scratch,
                    struct job *job, struct error *err)
{
    struct program *program = job->program;
    program->verdict = verdict_new(OUTCOME_PASSED);
    if (program->kind == PROGRAM_CANDIDATE)
        inspect_source(arena, program->source, &program->verdict);
    if (!verdict_stands(&program->verdict))
        return true;
    if (!(job->work = reaper_scratch_folder(scratch, err)))
        return false;
    program->library = program->kind == PROGRAM_CANDIDATE
                           ? arena_printf(arena, "%s/%s.so", workshop->shelf, path_name(job->work))
                           : arena_printf(arena, "%s.so", job->work);

    choose_units(workshop->options, scratch, job);
    for (size_t i = 0; i < job->unit_count; i++)
        if (!file_write_in(scratch, job->work, unit_file(scratch, job, i), job->units[i].text, err))
            return false;
    const char *last = program->kind == PROGRAM_INPUTS ? "unsigned"
                       : workshop->options->arch.gpu   ? "void *"
                                                       : NULL;
    const char *entry = job->units[job->unit_count - 1].entry;
    return file_write_in(scratch, job->work, "thunk.c",
                         thunk_source(scratch, program->kernel, entry, last), err);
}

static struct process process_for(const struct workshop *workshop, struct arena *arena,
                                  const struct job *job, struct strings argv)
{
    struct process process = {.argv = argv.items, .folder = job->work};
    struct cell cell = {.writable = job->work,
                        .private_bytes = COMPILER_BYTES,
                        .address_bytes = 2 * COMPILER_BYTES};
    if (job->program->kind == PROGRAM_CANDIDATE)
        process = jail_process(arena, &workshop->jail, cell, argv);
    process.timeout = COMPILE_SECONDS;
    return process;
}

static struct strings flags_for(const struct judge_options *options, struct arena *arena,
                                const struct job *job, size_t unit)
{
    const struct program *program = job->program;
    if (program->kind == PROGRAM_CANDIDATE)
        return toolchain_winner_flags(arena, options->arch);
    struct strings flags = {0};
    if (unit == 0)
        strings_add_all(arena, &flags, program->kernel->flags);
    /* So that the linker can drop the neighbours, and with them what they need. */
    if (program->kind == PROGRAM_ORIGINAL)
        add_words(arena, &flags, "-ffunction-sections -fdata-sections -fvisibility=hidden");
    return toolchain_reference_flags(arena, job->units[unit].language, flags, &options->arch, 1);
}

static bool compile_command(const struct workshop *workshop, struct arena *arena,
                            const struct job *job, size_t unit, struct process *process,
                            struct error *err)
{
    enum language language = job->units[unit].language;
    struct compiler compiler;
    if (!toolchain_find(arena, language, &compiler, err))
        return false;
    struct strings argv = {0};
    strings_add(arena, &argv, compiler.program);
    strings_add_all(arena, &argv, flags_for(workshop->options, arena, job, unit));
    add_words(arena, &argv,
              language == LANGUAGE_CUDA ? "-keep -Xptxas=-v -Xcompiler=-save-temps=obj -c"
                                        : "-save-temps=obj -c");
    if (job->program->with_lines)
        strings_add(arena, &argv, "-lineinfo");
    strings_add(arena, &argv, unit_file(arena, job, unit));
    *process = process_for(workshop, arena, job, argv);
    return true;
}

static struct process link_command(const struct workshop *workshop, struct arena *arena,
                                   const struct job *job)
{
    const struct program *program = job->program;
    bool candidate = program->kind == PROGRAM_CANDIDATE;
    enum language last = job->units[job->unit_count - 1].language;
    struct strings argv = {0};
    strings_add(arena, &argv, workshop->cc.program);
    add_words(arena, &argv, "-shared -fPIC -o library.so -Wl,-Bsymbolic thunk.c");
    add_words(arena, &argv,
              program->kind == PROGRAM_ORIGINAL ? "-Wl,--gc-sections" : "-Wl,-z,defs");
    for (size_t i = 0; i < job->unit_count; i++)
        strings_add(arena, &argv, arena_printf(arena, "%s.o", unit_stem(job, i)));
    if (!candidate)
        strings_add_all(arena, &argv, workshop->options->libs);
    if (last == LANGUAGE_CUDA)
        strings_add_all(arena, &argv, workshop_cuda_runtime(workshop, arena));
    if (last != LANGUAGE_C)
        strings_add(arena, &argv, "-lstdc++");
    if (candidate ? last == LANGUAGE_C : strings_has(program->kernel->flags, "-fopenmp"))
        strings_add(arena, &argv, "-fopenmp");
    strings_add(arena, &argv, "-lm");
    return process_for(workshop, arena, job, argv);
}

static void note_failure(struct arena *arena, const char *tool, const struct process_result *result,
                         struct verdict *verdict)
{
    if (process_succeeded(result) || !verdict_stands(verdict))
        return;
    const char *output = text_trim(arena, buffer_text(&result->output));
    if (result->end == PROCESS_EXITED && *output)
        check_fail(arena, verdict, CHECK_COMPILE, "%s", output);
    else
        check_fail(arena, verdict, CHECK_COMPILE, "the %s %s", tool,
                   process_describe(arena, result));
}

/* A file that cannot be read stays empty, which no object is. */
static struct buffer read_output(struct arena *arena, const struct job *job, const char *extension)
{
    struct error ignored;
    struct buffer contents = {0};
    const char *path = arena_printf(arena, "%s/%s%s", job->work, unit_stem(job, 0), extension);
    if (!file_read(path, LARGEST_OUTPUT, &contents, &ignored))
        buffer_free(&contents);
    return contents;
}

static void look_over(struct arena *arena, const struct job *job, const char *log)
{
    struct compiled compiled = {
        .gpu = job->units[0].language == LANGUAGE_CUDA,
        .prefix = job->units[0].prefix,
        .log = log,
        .object = read_output(arena, job, ".o"),
        .assembly = read_output(arena, job, ".s"),
        .ptx = read_output(arena, job, ".ptx"),
    };
    inspect_profile(arena, &compiled, &job->program->verdict);
    if (job->program->kind == PROGRAM_CANDIDATE)
        inspect_code(arena, &compiled, &job->program->verdict);
    buffer_free(&compiled.object);
    buffer_free(&compiled.assembly);
    buffer_free(&compiled.ptx);
}

static bool compile_all(const struct workshop *workshop, struct arena *arena, struct arena *scratch,
                        const struct job *jobs, size_t count, struct error *err)
{
    size_t slots = count * MOST_UNITS;
    struct process *processes = arena_alloc(scratch, slots, sizeof *processes);
    struct process_result *results = arena_alloc(scratch, slots, sizeof *results);
    for (size_t i = 0; i < count; i++)
        for (size_t unit = 0; unit < jobs[i].unit_count; unit++)
            if (!compile_command(workshop, scratch, &jobs[i], unit,
                                 &processes[i * MOST_UNITS + unit], err))
                return false;

    bool ran = process_run_all(processes, slots, workshop->options->jobs, results, err);
    for (size_t i = 0; ran && i < count; i++) {
        struct verdict *verdict = &jobs[i].program->verdict;
        for (size_t unit = 0; unit < jobs[i].unit_count; unit++)
            note_failure(arena, "compiler", &results[i * MOST_UNITS + unit], verdict);
        if (verdict_stands(verdict))
            look_over(arena, &jobs[i], buffer_text(&results[i * MOST_UNITS].output));
    }
    for (size_t i = 0; i < slots; i++)
        process_result_free(&results[i]);
    return ran;
}

static bool link_all(const struct workshop *workshop, struct arena *arena, struct arena *scratch,
                     const struct job *jobs, size_t count, struct error *err)
{
    struct process *processes = arena_alloc(scratch, count, sizeof *processes);
    struct process_result *results = arena_alloc(scratch, count, sizeof *results);
    for (size_t i = 0; i < count; i++)
        if (verdict_stands(&jobs[i].program->verdict))
            processes[i] = link_command(workshop, scratch, &jobs[i]);

    bool ok = process_run_all(processes, count, workshop->options->jobs, results, err);
    for (size_t i = 0; i < count; i++) {
        struct program *program = jobs[i].program;
        note_failure(arena, "linker", &results[i], &program->verdict);
        process_result_free(&results[i]);
        if (ok && verdict_stands(&program->verdict) &&
            rename(path_join(scratch, jobs[i].work, "library.so"), program->library) != 0)
            ok = error_set(err, "the linker left no library in %s", jobs[i].work);
    }
    return ok;
}

bool workshop_build(const struct workshop *workshop, struct arena *arena,
                    struct program *const *programs, size_t count, struct error *err)
{
    struct arena *scratch = arena_new();
    struct job *jobs = arena_alloc(scratch, count, sizeof *jobs);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        jobs[i].program = programs[i];
        ok = lay_out(workshop, arena, scratch, &jobs[i], err);
    }
    ok = ok && compile_all(workshop, arena, scratch, jobs, count, err) &&
         link_all(workshop, arena, scratch, jobs, count, err);
    for (size_t i = 0; i < count; i++)
        if (jobs[i].work)
            file_remove_tree(jobs[i].work);
    arena_free(scratch);
    return ok;
}
