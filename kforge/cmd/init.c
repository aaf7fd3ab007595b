#include "base/embedded.h"
#include "base/file.h"
#include "cmd/command.h"
#include "cmd/conf.h"
#include "cmd/modules.h"
#include "scan/proposal.h"

#include <string.h>
#include <sys/stat.h>

#define ARCH_MARK "@ARCH@"

static bool name_archs(const struct project *project, const char **names, struct error *err)
{
    struct arch *archs;
    size_t count;
    if (!arch_resolve(project->arena, project->config.arch, &archs, &count, err))
        return false;
    struct strings list = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(project->arena, &list, archs[i].name);
    *names = strings_join(project->arena, list, " ");
    return true;
}

/* A file that is there stays, even if it is only a link to nothing. */
static bool write_conf(const struct project *project, bool *written, struct error *err)
{
    const char *path = path_join(project->arena, project->config.root, CONF_NAME), *archs;
    struct stat info;
    *written = false;
    if (lstat(path, &info) == 0) {
        note(project->notes, NOTE_INFO, "%s is there already, and stays as it is", path);
        return true;
    }
    if (!name_archs(project, &archs, err))
        return false;

    const char *form = embedded_text("kforge/cmd/parts/init.conf"), *mark = strstr(form, ARCH_MARK);
    const char *text = arena_printf(project->arena, "%.*s%s%s", (int)(mark - form), form, archs,
                                    mark + strlen(ARCH_MARK));
    *written = !project->read_only;
    if (*written && !file_write(path, text, strlen(text), err))
        return false;
    note(project->notes, NOTE_INFO, "%s %s, with arch = %s", *written ? "wrote" : "would write",
         path, archs);
    return true;
}

static struct json *to_json(bool written, struct proposals proposals)
{
    struct json *json = json_new_object();
    json_put_bool(json, "written", written);
    struct json *drafts = json_put(json, "drafts", json_new_array());
    for (const struct proposal *at = proposals.items; at < proposals.items + proposals.count;
         at++) {
        struct json *draft = json_put(drafts, NULL, json_new_object());
        json_put_string(draft, "function", at->function);
        json_put_string(draft, "file", at->file);
        json_put_number(draft, "line", at->line);
        json_put_string(draft, "text", at->text);
    }
    return json;
}

static void print_drafts(const struct project *project, struct proposals proposals)
{
    note(project->notes, NOTE_INFO,
         proposals.count ? "put a draft above its function, check the roles, and replace each '?'"
                         : "found no function that looks like a kernel and has no annotation");
    for (size_t i = 0; i < proposals.count; i++)
        printf("\n%s:%d:\n%s", proposals.items[i].file, proposals.items[i].line,
               proposals.items[i].text);
}

bool init_run(const struct project *project, struct error *err)
{
    bool written;
    struct strings files = project->arguments->operands;
    if (project->arguments->torch != (files.count > 0))
        return error_usage(err, "use 'kforge init', or 'kforge init --torch FILE...'");
    struct scan_options scan = project_scan_options(project);
    struct proposals proposals;
    if (!modules_adopt(project, files, err) || !write_conf(project, &written, err) ||
        !proposals_find(project->arena, &scan, &proposals, err))
        return false;
    if (project->arguments->json)
        project_print_json(project, to_json(written, proposals));
    else if (proposals.count || !files.count)
        print_drafts(project, proposals);
    return true;
}
