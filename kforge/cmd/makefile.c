/* `include $(shell kforge makefile)`: the one line that a Makefile needs. */
#include "base/file.h"
#include "cmd/command.h"
#include "cmd/project.h"
#include "emit/makerules.h"

/* A build with the options that this run was given. */
static struct strings build_command(struct arena *arena, const char *program,
                                    const struct arguments *arguments)
{
    struct strings words = {0};
    strings_add(arena, &words, program);
    strings_add_all(arena, &words, text_split(arena, "--link --brief", " "));
    for (size_t i = 0; i < arguments->folders.count; i++)
        strings_add(arena, &words, arena_printf(arena, "-C%s", arguments->folders.items[i]));
    if (arguments->jobs)
        strings_add(arena, &words, arena_printf(arena, "-j%d", arguments->jobs));
    if (arguments->quiet || arguments->verbose)
        strings_add(arena, &words, arguments->quiet ? "-q" : "-v");
    for (size_t i = 0; i < arguments->settings.count; i++) {
        const struct assignment *flag = &arguments->settings.items[i];
        strings_add(arena, &words, arena_printf(arena, "%s=%s", flag->name, flag->value));
    }
    return words;
}

bool makefile_run(const struct project *project, struct error *err)
{
    struct arena *arena = project->arena;
    const struct arguments *arguments = project->arguments;
    if (arguments->dry_run || arguments->json)
        return error_usage(err, "'kforge makefile' takes neither -n nor --json");
    const char *program = path_real(arena, "/proc/self/exe");
    const char *path =
        makerules_write(arena, project->start, project->config.out,
                        build_command(arena, program ? program : "kforge", arguments), err);
    if (path)
        puts(path);
    return path != NULL;
}
