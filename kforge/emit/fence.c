#include "emit/fence.h"

#include "base/embedded.h"
#include "emit/bodies.h"
#include "emit/wrap.h"
#include "source/lexer.h"

#include <string.h>

/* By level, each with those before it: as GCC names them, and the macros that show them. */
static const struct {
    const char *features, *macros;
} x86_levels[] = {
    [1] = {"sse2", "x86_64"},
    [2] = {"sse4.2,popcnt,cx16,sahf", "SSE4_2 POPCNT"},
    [3] = {"avx2,fma,f16c,bmi,bmi2,lzcnt,movbe", "AVX2 FMA F16C BMI BMI2 LZCNT"},
    [4] = {"avx512f,avx512bw,avx512cd,avx512dq,avx512vl",
           "AVX512F AVX512BW AVX512CD AVX512DQ AVX512VL"},
};

/* The instructions that need sm_90a, and the macros by which code could do without them. */
static const char HOPPER_ONLY[] = "wgmma setmaxnreg tensormap multicast __CUDA_ARCH_";

static bool holds_any(struct arena *arena, const char *text, const char *words)
{
    struct strings list = text_split(arena, words, " ");
    for (size_t i = 0; i < list.count; i++)
        if (strstr(text, list.items[i]))
            return true;
    return false;
}

static void add_gpu_terms(struct buffer *out, struct arena *arena, struct arch arch,
                          struct unit unit)
{
    if (arch.level > 90 || (arch.level == 90 && holds_any(arena, unit.text, HOPPER_ONLY)))
        buffer_printf(out,
                      "#ifdef __CUDA_ARCH_FEAT_SM%d_ALL\n#define KFORGE_IS_OWN_GPU 1\n"
                      "#else\n#define KFORGE_IS_OWN_GPU 0\n#endif\n",
                      arch.level);
    else
        buffer_printf(out, "#define KFORGE_IS_OWN_GPU (__CUDA_ARCH__ == %d0)\n", arch.level);
    buffer_printf(out,
                  "#define KFORGE_PROBE %s_probe\n#define KFORGE_IS_COMPILED %s" FENCE_SUFFIX "\n",
                  unit.entry, unit.entry);
}

/* Also in `_Pragma("omp ...")`. */
static bool uses_openmp(struct arena *arena, const char *text)
{
    struct tokens tokens = lexer_split_code(arena, text);
    for (const struct token *token = tokens.items; token < tokens.items + tokens.count; token++) {
        const char *word = token->text + strspn(token->text, "\"< ");
        if (text_starts(word, "omp") && strchr(" ._", word[strlen("omp")]))
            return true;
    }
    return false;
}

/* GCC can turn the instructions on for the rest of the file. Clang needs its -march. */
static void add_cpu_terms(struct buffer *out, struct arena *arena, struct arch arch,
                          struct unit unit)
{
    struct buffer pragmas = {0}, test = {0};
    buffer_puts(&test, arch.level ? "" : "defined(__aarch64__)");
    for (int level = 1; level <= arch.level; level++) {
        buffer_printf(&pragmas, "#pragma GCC target(\"%s\")\n", x86_levels[level].features);
        struct strings macros = text_split(arena, x86_levels[level].macros, " ");
        for (size_t i = 0; i < macros.count; i++)
            buffer_printf(&test, "%sdefined(__%s__)",
                          !test.length ? ""
                          : i % 3      ? " && "
                                       : " && \\\n    ",
                          macros.items[i]);
    }
    const char *present = buffer_finish(&test, arena), *enable = buffer_finish(&pragmas, arena);
    if (arch.level > 1)
        buffer_printf(
            out, "#if !(%s)\n#if defined(__x86_64__) && !defined(__clang__)\n%s#endif\n#endif\n",
            present, enable);
    buffer_printf(out,
                  "#if %s\n#define KFORGE_HAS_INSTRUCTIONS 1\n#else\n"
                  "#define KFORGE_HAS_INSTRUCTIONS 0\n#endif\n#define KFORGE_NEEDS_OPENMP %d\n",
                  present, uses_openmp(arena, unit.text));
}

char *fence_winner(struct arena *arena, const struct kernel *kernel, struct arch arch,
                   struct unit unit)
{
    struct buffer out = {0};
    (arch.gpu ? add_gpu_terms : add_cpu_terms)(&out, arena, arch, unit);
    buffer_printf(
        &out, "\n%s\n",
        embedded_text(arch.gpu ? "kforge/emit/parts/fence.cuh" : "kforge/emit/parts/fence.h"));
    if (!arch.gpu)
        buffer_printf(&out,
                      "int %s" FENCE_SUFFIX "(void);\nint %s" FENCE_SUFFIX "(void)\n"
                      "{\n    return KFORGE_FITS;\n}\n\n",
                      unit.entry, unit.entry);

    const char *text = unit.text + lexer_mark_length(unit.text);
    buffer_printf(&out, "#if KFORGE_FITS\n\n%s\n#else\n%s",
                  arch.gpu ? bodies_fence(arena, text) : text,
                  unit_includes(arena, kernel, arch.gpu));
    const char *declaration = unit_declaration(arena, kernel, unit.entry, arch.gpu);
    if (!arch.gpu)
        wrap_code(&out, "%s;", declaration);
    wrap_code(&out, "%s%s", arch.gpu ? "extern \"C\" " : "", declaration);
    buffer_printf(&out, "{\n    return %d;\n}\n#endif\n", KERNEL_DECLINED);
    return buffer_finish(&out, arena);
}
