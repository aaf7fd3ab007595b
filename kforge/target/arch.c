#include "target/arch.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GPUS = 64, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

static const struct arch cpus[] = {
    {"x86-64", false, 1},    {"x86-64-v2", false, 2}, {"x86-64-v3", false, 3},
    {"x86-64-v4", false, 4}, {"aarch64", false, 0},
};

/* Each GPU's level, from the driver. It is loaded here so that kforge starts without it. */
static int list_gpus(int levels[MOST_GPUS])
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return 0;
    int (*init)(unsigned) = dlsym(driver, "cuInit");
    int (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
    int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");

    int count = 0;
    if (!init || !get_count || !get_attribute || init(0) != 0 || get_count(&count) != 0)
        return 0;
    for (int gpu = 0; gpu < count && gpu < MOST_GPUS; gpu++) {
        int major = 0, minor = 0;
        get_attribute(&major, CAPABILITY_MAJOR, gpu);
        get_attribute(&minor, CAPABILITY_MINOR, gpu);
        levels[gpu] = 10 * major + minor;
    }
    return count < MOST_GPUS ? count : MOST_GPUS;
}

static struct arch gpu_arch(struct arena *arena, int level)
{
    return (struct arch){arena_printf(arena, "sm_%d", level), true, level};
}

struct arch arch_of_this_cpu(void)
{
#if defined(__x86_64__)
    bool v2 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
    bool v3 = v2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi2");
    bool v4 = v3 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
              __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    return cpus[v2 + v3 + v4];
#elif defined(__aarch64__)
    return cpus[COUNT_OF(cpus) - 1];
#else
#error "kforge runs on x86-64 and aarch64"
#endif
}

bool arch_parse(struct arena *arena, const char *name, struct arch *arch, struct error *err)
{
    char *plain = arena_strdup(arena, name);
    for (char *c = plain; *c; c++)
        *c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));

    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        if (text_equal(plain, cpus[i].name)) {
            *arch = cpus[i];
            return true;
        }
    }
    if (text_starts(plain, "sm-") && isdigit((unsigned char)plain[3])) {
        char *end;
        long level = strtol(plain + 3, &end, 10);
        if (level >= 50 && level <= 999 && (!*end || text_equal(end, "a"))) {
            *arch = gpu_arch(arena, (int)level);
            return true;
        }
    }
    return error_usage(err,
                       "'%s' is no architecture; use native, cpu, sm_NN (such as sm_90), x86-64, "
                       "x86-64-v2, x86-64-v3, x86-64-v4 or aarch64",
                       name);
}

static void add_once(struct arena *arena, struct arch **archs, size_t *count, struct arch arch)
{
    for (size_t i = 0; i < *count; i++)
        if (text_equal((*archs)[i].name, arch.name))
            return;
    APPEND(arena, *archs, *count, arch);
}

bool arch_resolve(struct arena *arena, struct strings names, struct arch **archs, size_t *count,
                  struct error *err)
{
    *archs = NULL;
    *count = 0;
    for (size_t i = 0; i < names.count; i++) {
        bool native = strcasecmp(names.items[i], "native") == 0;
        int levels[MOST_GPUS];
        int gpus = native ? list_gpus(levels) : 0;
        for (int gpu = 0; gpu < gpus; gpu++)
            add_once(arena, archs, count, gpu_arch(arena, levels[gpu]));
        if (gpus)
            continue;

        struct arch arch = arch_of_this_cpu();
        if (!native && strcasecmp(names.items[i], "cpu") != 0 &&
            !arch_parse(arena, names.items[i], &arch, err))
            return false;
        add_once(arena, archs, count, arch);
    }
    return true;
}

int arch_find_gpu(struct arch arch, int rank)
{
    int levels[MOST_GPUS];
    int gpus = arch.gpu ? list_gpus(levels) : 0;
    for (int gpu = 0; gpu < gpus; gpu++)
        if (levels[gpu] == arch.level && rank-- == 0)
            return gpu;
    return -1;
}

bool arch_is_present(struct arch arch)
{
    if (arch.gpu)
        return arch_find_gpu(arch, 0) >= 0;
    struct arch here = arch_of_this_cpu();
    return (arch.level == 0) == (here.level == 0) && arch.level <= here.level;
}
