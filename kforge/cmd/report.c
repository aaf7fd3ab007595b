#include "base/file.h"
#include "cmd/command.h"
#include "cmd/lookup.h"
#include "report/page.h"

#include <string.h>
#include <sys/stat.h>

/* A damaged journal is no reason to hide the others, or the winners. */
static struct searches read_searches(const struct project *project, struct jobs jobs)
{
    struct searches searches = {0};
    struct error err;
    for (size_t i = 0; i < jobs.count; i++) {
        const struct job *job = &jobs.items[i];
        for (size_t shape = 0; job->arch && shape < job->kernel->shape_count; shape++)
            if (!searches_read(project->arena, job, shape, project_journal(project, job, shape),
                               &searches, &err))
                note(project->notes, NOTE_WARNING, "%s %s", err.place, err.message);
    }
    return searches;
}

static bool save(const struct project *project, const char *page, struct error *err)
{
    const struct arguments *arguments = project->arguments;
    const char *path = arguments->output
                           ? arguments->output
                           : path_join(project->arena, project->config.out, "report.html");
    const char *real = path_real(project->arena, path);
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return error_usage(err, "%s is no plain file; name one, or - for standard output", path);
    if (!arguments->dry_run && !file_write(real ? real : path, page, strlen(page), err))
        return false;

    if (arguments->json) {
        struct json *json = json_new_object();
        json_put_string(json, "path", text_printable(project->arena, path));
        project_print_json(project, json);
    } else {
        puts(path);
    }
    return true;
}

bool report_run(const struct project *project, struct error *err)
{
    const char *output = project->arguments->output;
    struct jobs jobs;
    if (!project_jobs(project, project->arguments->operands, &jobs, err) ||
        !lookup_all(project, jobs, err))
        return false;
    const char *page = page_write(project->arena, path_name(project->config.root), jobs,
                                  read_searches(project, jobs));
    if (!output || !text_equal(output, "-"))
        return save(project, page, err);
    fputs(page, stdout);
    return true;
}
