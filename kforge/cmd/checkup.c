#include "cmd/checkup.h"

#include "base/file.h"
#include "cmd/reasoners.h"
#include "pytorch/helper.h"
#include "scan/module.h"
#include "scan/walk.h"
#include "store/upkeep.h"
#include "target/toolchain.h"
#include "trial/jail.h"

#include <string.h>
#include <unistd.h>

struct visit {
    const struct project *project;
    struct arena *arena;
    struct checkup *checkup;
};

static void record(const struct visit *visit, const char *topic, enum health health,
                   const char *detail, const char *remedy)
{
    struct symptom symptom = {topic, health, text_printable(visit->arena, detail),
                              remedy ? text_printable(visit->arena, remedy) : NULL};
    APPEND(visit->arena, visit->checkup->items, visit->checkup->count, symptom);
}

/* Most messages are a cause, a semicolon and a remedy. `remedy` is for those that are not. */
static void record_error(const struct visit *visit, const char *topic, enum health health,
                         const struct error *err, const char *remedy)
{
    const char *last = NULL;
    for (const char *at = err->message; (at = strstr(at, "; ")); at++)
        last = at;
    size_t length = last ? (size_t)(last - err->message) : strlen(err->message);
    record(visit, topic, health, arena_strndup(visit->arena, err->message, length),
           last ? last + strlen("; ") : remedy);
}

static bool check_compiler(const struct visit *visit, const char *topic, enum language language,
                           bool needed, struct compiler *compiler)
{
    struct error err;
    const char *version = toolchain_find(visit->arena, language, compiler, &err)
                              ? toolchain_version(visit->arena, language, &err)
                              : NULL;
    if (version)
        record(visit, topic, HEALTH_OK,
               arena_printf(visit->arena, "%s, %s", version, compiler->program), NULL);
    else
        record_error(visit, topic, needed ? HEALTH_PROBLEM : HEALTH_LIMITED, &err,
                     "install it, or name another in CC, CXX or NVCC");
    return version != NULL;
}

static void check_compilers(const struct visit *visit, bool wants_gpu)
{
    struct compiler compiler;
    check_compiler(visit, "C compiler", LANGUAGE_C, true, &compiler);
    check_compiler(visit, "C++ compiler", LANGUAGE_CXX, wants_gpu, &compiler);
    if (!check_compiler(visit, "CUDA compiler", LANGUAGE_CUDA, wants_gpu, &compiler) || !wants_gpu)
        return;
    const char *sanitizer = toolchain_sanitizer(visit->arena, compiler);
    if (sanitizer)
        record(visit, "compute-sanitizer", HEALTH_OK, sanitizer, NULL);
    else
        record(visit, "compute-sanitizer", HEALTH_LIMITED,
               "absent, so finalists are judged without it", "install the whole CUDA Toolkit");
}

static bool has_module(const struct visit *visit)
{
    struct scan_options scan = project_scan_options(visit->project);
    struct strings paths = {0};
    struct error ignored; /* a build reports it */
    bool walked = walk_project(visit->arena, &scan, &paths, &ignored);
    for (size_t i = 0; walked && i < paths.count; i++)
        if (module_is_file(paths.items[i]))
            return true;
    return false;
}

static void check_pytorch(const struct visit *visit)
{
    const char *version = helper_version(visit->arena);
    if (version)
        record(visit, "PyTorch", HEALTH_OK, version, NULL);
    else
        record(visit, "PyTorch", HEALTH_LIMITED, "absent, so modules must come from a cache",
               HELPER_ADVICE);
}

static void check_gpus(const struct visit *visit)
{
    struct strings native = {0}, found = {0};
    struct arch *archs;
    size_t count;
    struct error err;
    strings_add(visit->arena, &native, "native");
    if (!arch_resolve(visit->arena, native, &archs, &count, &err)) {
        record_error(visit, "GPUs", HEALTH_LIMITED, &err, "check the driver with nvidia-smi");
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (archs[i].gpu)
            strings_add(visit->arena, &found, archs[i].name);
    if (found.count)
        record(visit, "GPUs", HEALTH_OK, strings_join(visit->arena, found, ", "), NULL);
    else
        record(visit, "GPUs", HEALTH_LIMITED, "none is visible",
               "if there is one, check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

static void check_arch(const struct visit *visit, struct arch arch)
{
    const char *topic = arena_printf(visit->arena, "arch %s", arch.name);
    if (arch_is_present(arch))
        record(visit, topic, HEALTH_OK, "this machine can search for it", NULL);
    else if (visit->project->fleet)
        record(visit, topic, HEALTH_LIMITED, "left to the runners, which were not started",
               "'kforge verify' puts them to work");
    else
        record(visit, topic, HEALTH_LIMITED, "absent here, so winners must come from a cache",
               "set 'remote' to a cache that has them, or 'runner' to reach the hardware");
}

static void check_confinement(const struct visit *visit)
{
    enum confinement wanted = visit->project->config.confinement;
    struct jail jail;
    struct error err;
    if (!jail_open(visit->arena, wanted == CONFINE_AUTO ? CONFINE_REQUIRED : wanted,
                   (struct strings){0}, (struct notes){0}, &jail, &err)) {
        bool needed = wanted != CONFINE_AUTO || visit->project->config.model.names.count;
        record_error(visit, "confinement", needed ? HEALTH_PROBLEM : HEALTH_LIMITED, &err,
                     "install bubblewrap");
    } else if (jail.kind == CONFINE_NONE) {
        record(visit, "confinement", HEALTH_LIMITED, "none, so candidates have all your rights",
               "set 'confinement' to auto");
    } else if (jail.kind == CONFINE_LANDLOCK) {
        record(visit, "confinement", HEALTH_LIMITED,
               "Landlock, under which compute-sanitizer cannot run",
               "install bubblewrap, and allow user namespaces");
    } else {
        record(visit, "confinement", HEALTH_OK, jail_name(&jail), NULL);
    }
}

static bool can_create(struct arena *arena, const char *folder)
{
    while (!file_exists(folder) && !text_equal(folder, "/"))
        folder = path_folder(arena, folder);
    return file_is_folder(folder) && eaccess(folder, W_OK) == 0;
}

static void check_cache(const struct visit *visit, struct cache_options sharing)
{
    struct error err;
    struct upkeep_findings findings;
    sharing.remotes = (struct strings){0};
    sharing.notes = (struct notes){0};
    struct cache *cache = cache_open(&sharing, &err);
    bool read = cache && upkeep_check(cache, &findings, &err);
    cache_close(cache);
    if (!read) {
        record_error(visit, "cache", HEALTH_PROBLEM, &err, "correct that setting");
    } else if (findings.damaged || findings.file_was_damaged) {
        record(visit, "cache", HEALTH_LIMITED,
               arena_printf(visit->arena, "%s is damaged", sharing.folder),
               "run 'kforge cache check'");
    } else if (!can_create(visit->arena, sharing.folder)) {
        record(visit, "cache", HEALTH_LIMITED,
               arena_printf(visit->arena, "%s cannot be written", sharing.folder),
               "set 'cache_dir' to a folder of yours, so that winners are kept");
    } else {
        record(visit, "cache", HEALTH_OK,
               arena_printf(visit->arena, "%zu entr%s in %s", findings.entries,
                            findings.entries == 1 ? "y" : "ies", sharing.folder),
               NULL);
    }
}

static void check_remote(const struct visit *visit, const struct cache_options *sharing,
                         const char *place)
{
    struct remote_probe probe = cache_probe_remote(visit->arena, sharing, place);
    const char *detail = arena_printf(visit->arena, "%s%s%s", probe.label,
                                      *probe.label && *probe.why ? ": " : "", probe.why);
    if (probe.reach == REACH_ANSWERS)
        record(visit, "remote", HEALTH_OK, detail, NULL);
    else if (probe.reach == REACH_DENIES)
        record(visit, "remote", HEALTH_LIMITED, detail,
               "check your credentials and 'credential_hosts'; S3 also denies what it lacks, "
               "unless you may list the bucket");
    else
        record(visit, "remote", HEALTH_PROBLEM, detail,
               "correct 'remote', or check the network and the server");
}

static void check_sharing(const struct visit *visit)
{
    struct cache_options sharing = project_cache_options(visit->project);
    check_cache(visit, sharing);
    for (size_t i = 0; i < sharing.remotes.count; i++)
        check_remote(visit, &sharing, sharing.remotes.items[i]);
    if (!sharing.remotes.count)
        record(visit, "remote", HEALTH_OK, "none is set, so winners stay on this machine", NULL);
    else if (!sharing.trusted_keys.count)
        record(visit, "signatures", HEALTH_LIMITED,
               "whoever can write to a remote can put code into your program",
               "set 'trusted_keys'; 'kforge cache keygen' makes one");
}

static void check_models(const struct visit *visit)
{
    struct reasoners reasoners;
    struct error err;
    if (!reasoners_open(visit->project, &reasoners, &err)) {
        record_error(visit, "model", HEALTH_PROBLEM, &err, "correct that setting");
        return;
    }
    if (!reasoners.panel)
        record(visit, "model", HEALTH_OK, "none is set, so the rules search alone", NULL);
    for (size_t i = 0; reasoners.panel && i < reasoners.panel->count; i++) {
        const struct member *member = &reasoners.panel->members[i];
        if (reasoners.panel->options.silent || provider_is_ready(member->provider, &err))
            record(visit, "model", HEALTH_OK,
                   arena_printf(visit->arena, "%s is set up; it was not asked", member->label),
                   NULL);
        else
            record_error(visit, "model", HEALTH_PROBLEM, &err, "correct 'model'");
    }
}

bool checkup_run(const struct project *project, struct checkup *checkup, struct error *err)
{
    struct visit visit = {project, project->arena, checkup};
    struct arch *archs;
    size_t count;
    if (!arch_resolve(project->arena, project->config.arch, &archs, &count, err))
        return false;
    bool wants_gpu = false;
    for (size_t i = 0; i < count; i++)
        wants_gpu |= archs[i].gpu;

    *checkup = (struct checkup){0};
    check_compilers(&visit, wants_gpu);
    if (has_module(&visit))
        check_pytorch(&visit);
    check_gpus(&visit);
    for (size_t i = 0; i < count; i++)
        check_arch(&visit, archs[i]);
    check_confinement(&visit);
    check_sharing(&visit);
    check_models(&visit);
    return true;
}
