#include "base/embedded.h"
#include "base/file.h"
#include "cmd/command.h"
#include "cmd/conf.h"
#include "cmd/project.h"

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

bool init_run(const struct project *project, struct error *err)
{
    bool written;
    return write_conf(project, &written, err);
}
