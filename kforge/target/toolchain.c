#include "target/toolchain.h"

#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *variable, *programs, *remedy, *extension;
} languages[] = {
    [LANGUAGE_C] = {"CC", "cc gcc clang", "install gcc", ".c"},
    [LANGUAGE_CXX] = {"CXX", "c++ g++ clang++", "install g++", ".cpp"},
    [LANGUAGE_CUDA] = {"NVCC", "nvcc", "install the CUDA Toolkit", ".cu"},
};

const char *toolchain_sanitizer(struct arena *arena, struct compiler nvcc)
{
    const char *path = path_join(arena, nvcc.root, "bin/compute-sanitizer");
    return file_exists(path) ? path : NULL;
}

const char *toolchain_extension(enum language language)
{
    return languages[language].extension;
}

static bool is_compiler_cache(const char *program)
{
    return text_equal(path_name(program), "ccache") || text_equal(path_name(program), "sccache");
}

/* Build systems put wrappers and flags into CC; the compiler is the first word that is neither. */
static const char *named_program(struct arena *arena, const char *value)
{
    if (path_find_program(arena, value))
        return value;
    struct strings words = text_split(arena, value, " \t");
    return words.count > 1 && is_compiler_cache(words.items[0]) ? words.items[1]
           : words.count                                        ? words.items[0]
                                                                : value;
}

static struct strings usual_programs(struct arena *arena, enum language language)
{
    struct strings programs = text_split(arena, languages[language].programs, " ");
    if (language == LANGUAGE_CUDA) {
        const char *homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
        for (size_t i = 0; i < COUNT_OF(homes); i++)
            if (homes[i] && *homes[i])
                strings_add(arena, &programs, path_join(arena, homes[i], "bin/nvcc"));
    } else {
        strings_add(arena, &programs, path_join(arena, "/usr/bin", programs.items[0]));
    }
    return programs;
}

bool toolchain_find(struct arena *arena, enum language language, struct compiler *compiler,
                    struct error *err)
{
    const char *variable = languages[language].variable, *value = getenv(variable);
    bool named = value && *value;
    struct strings programs = {0};
    if (named)
        strings_add(arena, &programs, named_program(arena, value));
    else
        programs = usual_programs(arena, language);

    for (size_t i = 0; i < programs.count; i++) {
        const char *found = path_find_program(arena, programs.items[i]);
        const char *real = found ? path_real(arena, found) : NULL;
        /* A link to ccache would need its cache, which a confined compiler cannot reach. */
        if (!real || (is_compiler_cache(real) && !named))
            continue;
        /* nvcc finds its toolkit from its real path; clang++ finds its language from its name. */
        compiler->program = language == LANGUAGE_CUDA || found[0] != '/' ? real : found;
        compiler->root = path_folder(arena, path_folder(arena, real));
        return true;
    }
    if (named)
        return error_set(err, "%s is '%s', which is no program", variable, value);
    return error_set(err, "%s is absent; %s, or name the compiler in %s", programs.items[0],
                     languages[language].remedy, variable);
}

static const char *read_version(struct arena *arena, enum language language, const char *output)
{
    const char *release = strstr(output, "release ");
    const char *clang = strstr(output, "#define __clang_major__ ");
    const char *gcc = strstr(output, "#define __GNUC__ ");
    if (language == LANGUAGE_CUDA && release) {
        release += strlen("release ");
        return arena_printf(arena, "CUDA %.*s", (int)strspn(release, "0123456789."), release);
    }
    if (clang)
        return arena_printf(arena, "clang %ld", strtol(strstr(clang, "__ ") + 3, NULL, 10));
    if (gcc)
        return arena_printf(arena, "gcc %ld", strtol(strstr(gcc, "__ ") + 3, NULL, 10));
    return "unknown compiler";
}

const char *toolchain_version(struct arena *arena, enum language language, struct error *err)
{
    struct compiler compiler;
    if (!toolchain_find(arena, language, &compiler, err))
        return NULL;
    const char *ask_nvcc[] = {compiler.program, "--version", NULL};
    const char *ask_cc[] = {compiler.program, "-dM", "-E", "-x", "c", "-", NULL};
    struct process process = {.argv = language == LANGUAGE_CUDA ? ask_nvcc : ask_cc, .timeout = 60};

    struct process_result result;
    const char *version = NULL;
    if (process_run(&process, &result, err) &&
        (process_succeeded(&result) ||
         error_set(err, "%s %s when asked for its version", compiler.program,
                   process_describe(arena, &result))))
        version = read_version(arena, language, buffer_text(&result.output));
    process_result_free(&result);
    return version;
}

const char *toolchain_cuda_libraries(struct arena *arena, struct compiler nvcc)
{
    static const char *const folders[] = {"lib64", "lib", "targets/x86_64-linux/lib",
                                          "targets/sbsa-linux/lib"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_join(arena, nvcc.root, folders[i]);
        if (file_exists(path_join(arena, folder, "libcudart.so")) ||
            file_exists(path_join(arena, folder, "libcudart_static.a")))
            return folder;
    }
    return NULL;
}

struct strings toolchain_winner_flags(struct arena *arena, struct arch arch)
{
    if (!arch.gpu)
        return text_split(arena,
                          arena_printf(arena,
                                       "-std=gnu11 -O3 -march=%s -fopenmp -fno-math-errno -fPIC",
                                       arch.level ? arch.name : "armv8-a"),
                          " ");
    /* A winner only ever runs on its own architecture, so it may use that one's own features. */
    const char *own = arch.level >= 90 ? "a" : "";
    return text_split(arena,
                      arena_printf(arena,
                                   "-std=c++17 -O3 -gencode=arch=compute_%d%s,code=sm_%d%s "
                                   "-Xcompiler=-fPIC",
                                   arch.level, own, arch.level, own),
                      " ");
}

static bool is_fast_math(const char *flag)
{
    return text_equal(flag, "-ffast-math") || text_equal(flag, "--use_fast_math") ||
           text_equal(flag, "-use_fast_math");
}

/* The flag as this language's compiler spells it; NULL if it is meant for another. */
static const char *translate_flag(struct arena *arena, enum language language, const char *flag)
{
    bool cuda = language == LANGUAGE_CUDA;
    if (text_starts(flag, "-l") || text_starts(flag, "-L"))
        return NULL;
    if (text_starts(flag, "-std=")) {
        if ((strstr(flag, "++") != NULL) != (language != LANGUAGE_C))
            return NULL;
        return cuda ? arena_printf(arena, "-std=c%s", strstr(flag, "++")) : flag;
    }
    if (is_fast_math(flag))
        return cuda ? "--use_fast_math" : text_equal(flag, "-ffast-math") ? flag : NULL;
    if (text_starts(flag, "--expt-") || text_equal(flag, "--extended-lambda"))
        return cuda ? flag : NULL;
    if (cuda && (text_starts(flag, "-f") || text_starts(flag, "-m")))
        return arena_printf(arena, "-Xcompiler=%s", flag);
    return flag;
}

static void add_gpu_targets(struct arena *arena, struct strings *flags, const struct arch *archs,
                            size_t arch_count)
{
    int oldest = 0;
    for (size_t i = 0; i < arch_count; i++) {
        int level = archs[i].level;
        if (!archs[i].gpu)
            continue;
        strings_add(arena, flags,
                    arena_printf(arena, "-gencode=arch=compute_%d,code=sm_%d", level, level));
        oldest = oldest && oldest < level ? oldest : level;
    }
    if (oldest)
        strings_add(
            arena, flags,
            arena_printf(arena, "-gencode=arch=compute_%d,code=compute_%d", oldest, oldest));
}

struct strings toolchain_reference_flags(struct arena *arena, enum language language,
                                         struct strings flags, const struct arch *archs,
                                         size_t arch_count)
{
    bool cuda = language == LANGUAGE_CUDA;
    struct strings all = text_split(arena, cuda ? "-O2 -Xcompiler=-fPIC" : "-O2 -fPIC", " ");
    if (cuda)
        add_gpu_targets(arena, &all, archs, arch_count);
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = translate_flag(arena, language, flags.items[i]);
        if (flag)
            strings_add(arena, &all, flag);
    }
    return all;
}
