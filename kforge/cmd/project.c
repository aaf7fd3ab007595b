#include "cmd/project.h"

#include "base/file.h"
#include "base/host.h"
#include "base/jobserver.h"
#include "cmd/command.h"
#include "cmd/flags.h"
#include "cmd/modules.h"
#include "cmd/veto.h"
#include "rules/rulebook.h"
#include "scan/walk.h"

#include <stdlib.h>

struct scan_options project_scan_options(const struct project *project)
{
    const struct config *config = &project->config;
    return (struct scan_options){
        .root = config->root,
        .sources = config->sources,
        .exclude = config->exclude,
        .out = config->out,
        .flags = config->flags,
        .index = project->read_only
                     ? NULL
                     : arena_printf(project->arena, "%s/index/%s", config->cache_dir.entries,
                                    hash_text(config->root).hex),
        .notes = project->notes,
    };
}

bool project_survey(struct project *project, struct error *err)
{
    struct arena *arena = project->arena;
    struct scan_options scan = project_scan_options(project);
    return arch_resolve(arena, project->config.arch, &project->archs, &project->arch_count, err) &&
           walk_project(arena, &scan, &project->annotated, err);
}

static bool read_kernels(struct project *project, struct error *err)
{
    struct arena *arena = project->arena;
    const char *root = project->config.root;
    struct scan_options scan = project_scan_options(project);
    scan.walked = &project->annotated;
    if (!pins_read(arena, path_join(arena, root, PINS_FILE), &project->pins, err) ||
        !scan_project(arena, &scan, &project->kernels, &project->kernel_count, err))
        return false;
    if (!project->kernel_count)
        note(project->notes, NOTE_WARNING, "no function under %s has a '@kforge' comment", root);
    return true;
}

bool project_scan(struct project *project, struct error *err)
{
    return project_survey(project, err) && read_kernels(project, err);
}

struct cache_options project_cache_options(const struct project *project)
{
    const struct sharing_settings *sharing = &project->config.sharing;
    return (struct cache_options){
        .folder = project->config.cache_dir.entries,
        .remotes = sharing->remote.places,
        .credited = sharing_credited(project->arena, sharing),
        .timeout = sharing->timeout,
        .push = sharing->push,
        .trusted_keys = sharing->trusted_keys,
        .signing_key = sharing->signing_key,
        .read_only = project->read_only,
        .notes = project->notes,
    };
}

static bool open_cache(struct project *project, struct error *err)
{
    struct cache_options cache = project_cache_options(project);
    project->cache = cache_open(&cache, err);
    return project->cache != NULL;
}

/* A mistake in the project's own rules is told at once, and not by the next search. */
static bool read_rules(struct project *project, struct error *err)
{
    struct rulebook book;
    return shelf_read(project->arena, project->config.root, &project->rules, err) &&
           (!project->rules.own_count || rulebook_read(project->arena, project->rules, &book, err));
}

bool project_load(struct project *project, struct error *err)
{
    return read_kernels(project, err) && read_rules(project, err) && open_cache(project, err) &&
           modules_bind(project, err);
}

/* As for make, a -j of our own sets the jobserver aside. */
static int count_parallel(const struct arguments *arguments)
{
    if (arguments->jobs)
        return arguments->jobs;
    int most = jobserver_join(getenv("MAKEFLAGS")), cores = host_cores();
    return most && most < cores ? most : cores;
}

bool project_open(struct project *project, struct error *err)
{
    struct arena *arena = project->arena;
    const struct arguments *arguments = project->arguments;
    struct config *config = &project->config;
    project->parallel = count_parallel(arguments);
    if (!settings_load(arena, arguments->settings, project->notes, config, err))
        return false;

    project->read_only = arguments->dry_run || arguments->command->changes_nothing;
    project->deadline = config->max_total_time > 0 ? host_now() + config->max_total_time : 0;
    project->libs = flags_for_linker(arena, config->root, config->flags, config->libs);
    project->fleet = runners_open(arena, &config->runners, project->notes);
    note(project->notes, NOTE_DETAIL, "root: %s\ncache: %s", config->root,
         config->cache_dir.entries);
    return true;
}

void project_close(struct project *project)
{
    fleet_close(project->fleet);
    cache_close(project->cache);
}

static bool check_name(const struct project *project, const char *name, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < project->kernel_count; i++)
        strings_add(project->arena, &names, project->kernels[i].name);
    if (strings_has(names, name))
        return true;

    const char *known =
        text_shorten(project->arena, strings_join(project->arena, names, ", "), 400);
    const char *kind = project->arguments->command_given ? "kernel" : "command or kernel";
    for (size_t i = 0; i < command_count && !project->arguments->command_given; i++)
        strings_add(project->arena, &names, commands[i].name);
    const char *closest = text_closest(name, names);
    if (closest)
        return error_usage(err, "'%s' is no %s; did you mean '%s'?", name, kind, closest);
    return error_usage(err, "'%.200s' is no %s; this project has %s", name, kind,
                       *known ? known : "no kernels");
}

bool project_check_names(const struct project *project, struct strings names, struct error *err)
{
    for (size_t i = 0; i < names.count; i++)
        if (!check_name(project, names.items[i], err))
            return false;
    return true;
}

bool project_is_named(const struct project *project, const struct job *job)
{
    struct strings names = project->arguments->operands;
    return !names.count || strings_has(names, job->kernel->name);
}

static void add_jobs(const struct project *project, const struct kernel *kernel, struct jobs *jobs)
{
    size_t before = jobs->count;
    for (size_t i = 0; i < project->arch_count; i++)
        if (project->archs[i].gpu || kernel->language != LANGUAGE_CUDA)
            APPEND(project->arena, jobs->items, jobs->count,
                   (struct job){.kernel = kernel, .arch = &project->archs[i]});
    if (jobs->count == before)
        APPEND(project->arena, jobs->items, jobs->count, (struct job){.kernel = kernel});
}

bool project_jobs(const struct project *project, struct strings names, struct jobs *jobs,
                  struct error *err)
{
    if (!project_check_names(project, names, err))
        return false;
    *jobs = (struct jobs){0};
    for (size_t i = 0; i < project->kernel_count; i++)
        if (!names.count || strings_has(names, project->kernels[i].name))
            add_jobs(project, &project->kernels[i], jobs);
    return true;
}

const char *project_journal(const struct project *project, const struct job *job, size_t shape)
{
    return cache_journal(project->cache, project->arena, job->kernel->key, job->arch->name, shape);
}

bool project_searches(const struct project *project, struct jobs jobs, struct searches *searches,
                      struct error *err)
{
    *searches = (struct searches){0};
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++)
        for (size_t shape = 0; job->arch && shape < job->kernel->shape_count; shape++)
            if (!searches_read(project->arena, job, shape, project_journal(project, job, shape),
                               searches, err))
                return false;
    return true;
}

static bool runners_have(const struct project *project, struct arch arch)
{
    return project->fleet && (project->read_only || fleet_has(project->fleet, arch));
}

bool project_can_judge(const struct project *project, struct arch arch)
{
    return runners_have(project, arch) || arch_is_present(arch);
}

struct judge *project_judge(const struct project *project, const struct job *job, size_t shape,
                            bool foreign)
{
    const struct config *config = &project->config;
    struct judge_options *judge = arena_alloc(project->arena, 1, sizeof *judge);
    *judge = (struct judge_options){
        .kernel = job->kernel,
        .shape = shape,
        .arch = *job->arch,
        .libs = project->libs,
        .cache_dir = config->cache_dir.harness,
        .jobs = project->parallel,
        .confinement =
            foreign && config->confinement == CONFINE_AUTO ? CONFINE_REQUIRED : config->confinement,
        .trial_time = config->trial_time,
        .notes = project->notes,
    };
    struct judge *inner = runners_have(project, *job->arch) ? fleet_judge(project->fleet, judge)
                                                            : fleet_judge_here(judge);
    return veto_wrap(project->arena, inner, project->cache, job->kernel->key, job->arch->name);
}

void project_remember(const struct project *project, const char *topic, struct hash name,
                      const char *text)
{
    const char *old = project_recall(project, topic, name);
    struct error err;
    if (!project->read_only && !(old && text_equal(old, text)) &&
        !cache_remember(project->cache, topic, name.hex, text, &err))
        note(project->notes, NOTE_DETAIL, "%s", err.message);
}

const char *project_recall(const struct project *project, const char *topic, struct hash name)
{
    return cache_recall(project->cache, project->arena, topic, name.hex);
}

void project_print_json(const struct project *project, struct json *json)
{
    puts(json_print(project->arena, json, true));
    json_free(json);
}
