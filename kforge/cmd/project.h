/* project.h: what every command starts from: the settings, the kernels and the cache. */
#ifndef KFORGE_PROJECT_H
#define KFORGE_PROJECT_H

#include "cmd/arguments.h"
#include "cmd/console.h"
#include "cmd/settings.h"
#include "report/searches.h"
#include "rules/shelf.h"
#include "scan/scan.h"
#include "store/cache.h"
#include "store/pins.h"

struct project {
    struct arena *arena; /* lasts for the run */
    const struct arguments *arguments;
    const char *start; /* the folder that kforge was started in, before any -C */
    struct console *console;
    struct notes notes;

    struct config config;
    bool read_only;
    int parallel;    /* compiles at once */
    double deadline; /* a host_now time; 0: none */
    struct strings libs;
    struct arch *archs;
    size_t arch_count;
    struct strings annotated; /* the files that may hold an annotation */
    struct kernel *kernels;
    size_t kernel_count;
    struct pins pins;
    struct shelf rules;
    struct cache *cache;
    struct fleet *fleet; /* NULL: no runner is set */
};

/* Reads the settings. The caller sets the first five members, and closes it whatever the result. */
bool project_open(struct project *project, struct error *err);
void project_close(struct project *project);

/* The next steps: the architectures and the annotated files; then the kernels, rules and cache. */
bool project_survey(struct project *project, struct error *err);
bool project_load(struct project *project, struct error *err);

/* The same in other parts, for a command that asked for the settings only. */
bool project_scan(struct project *project, struct error *err);
struct scan_options project_scan_options(const struct project *project);
struct cache_options project_cache_options(const struct project *project);

bool project_check_names(const struct project *project, struct strings names, struct error *err);

/* Whether the operands name the job's kernel, or name none. */
bool project_is_named(const struct project *project, const struct job *job);

/* A job for each of the named kernels, or for all if there are no names, on each architecture that
 * fits it. A kernel that none fits gets one job without an architecture. Nothing is looked up. */
bool project_jobs(const struct project *project, struct strings names, struct jobs *jobs,
                  struct error *err);

/* The folder of the journals of one shape of the job. */
const char *project_journal(const struct project *project, const struct job *job, size_t shape);

/* Reads all the journals of the jobs. */
bool project_searches(const struct project *project, struct jobs jobs, struct searches *searches,
                      struct error *err);

/* Whether this machine or a runner has the hardware. It may wait for the runners to start; a run
 * that changes nothing starts none, and takes it that they have. */
bool project_can_judge(const struct project *project, struct arch arch);

/* A judge with the project's settings, on the runners if they have the hardware. `foreign` code,
 * which kforge's own rules did not write on this machine, is never judged unconfined unless the
 * user chose that. */
struct judge *project_judge(const struct project *project, const struct job *job, size_t shape,
                            bool foreign);

/* Records that only save work or explain it, so that failing to write one fails nothing. A
 * topic ends in the version of its format. */
void project_remember(const struct project *project, const char *topic, struct hash name,
                      const char *text);
const char *project_recall(const struct project *project, const char *topic, struct hash name);

/* Prints the value to standard output, and frees it. */
void project_print_json(const struct project *project, struct json *json);

#endif
