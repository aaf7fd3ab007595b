/* kforge finds annotated reference kernels, searches for faster ones, and emits the winners.
 *
 * The folders, each of which uses only those below it:
 *
 *     cmd                     the commands, and the settings
 *     report, emit            results as text and JSON; entries as sources for a build
 *     store                   entries: their format, the local cache and remotes
 *     rules, model, provider  the reasoners, which propose ideas and write them as code
 *     search                  rounds, beam, budget and journal
 *     fleet                   runners: trials on other machines, and on several GPUs
 *     trial                   compiles, confines, checks and times candidates
 *     scan, target            files to kernels; architectures and compilers
 *     pytorch                 reads and runs PyTorch modules, through Python
 *     kernel, source          what a kernel is; the lexer
 *     base                    arenas, errors, files, processes, JSON
 */
#include "base/file.h"
#include "cmd/command.h"
#include "cmd/help.h"
#include "cmd/idle.h"
#include "cmd/project.h"
#include "cmd/version.h"
#include "provider/keys.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static bool change_folder(struct strings folders, struct error *err)
{
    for (size_t i = 0; i < folders.count; i++)
        if (chdir(folders.items[i]) != 0)
            return error_usage(err, "cannot change to %s: %s", folders.items[i], strerror(errno));
    return true;
}

static bool open_and_run(struct project *project, struct error *err)
{
    const struct command *command = project->arguments->command;
    idle_watch(project->arguments);
    if (!project_open(project, err))
        return false;
    if (command->settings_only)
        return command->run(project, err);
    return project_survey(project, err) &&
           (idle_repeat(project) || (project_load(project, err) && command->run(project, err)));
}

static bool run_command(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    const char *start = path_real(arena, ".");
    if (!change_folder(arguments->folders, err))
        return false;
    struct console *console = console_open(arena, arguments->quiet     ? NOTE_WARNING
                                                  : arguments->verbose ? NOTE_DETAIL
                                                                       : NOTE_INFO);
    struct project project = {.arena = arena,
                              .arguments = arguments,
                              .start = start ? start : "/",
                              .console = console,
                              .notes = console_notes(console)};
    bool ok = open_and_run(&project, err);
    project_close(&project);
    console_close(console);
    return ok;
}

static bool announce_failure(const struct command *command)
{
    if (command->failure_text)
        puts(command->failure_text);
    return false;
}

static bool run(struct arena *arena, const char *const *argv, struct error *err)
{
    if (argv[0] && text_equal(argv[0], FLEET_SUBCOMMAND) && !argv[1])
        return fleet_serve(settings_usual_cache(arena), err);
    struct arguments arguments;
    if (!arguments_parse(arena, argv, &arguments, err))
        return announce_failure(arguments.command);
    if (arguments.help)
        help_print(arena, arguments.command_given ? arguments.command : NULL, stdout);
    else if (arguments.generate)
        return help_generate(arena, arguments.generate, stdout, err);
    else if (arguments.version)
        puts("kforge " KFORGE_VERSION);
    else
        return run_command(arena, &arguments, err) || announce_failure(arguments.command);
    return true;
}

int main(int argc, char **argv)
{
    keys_withdraw();
    signal(SIGPIPE, SIG_IGN);

    struct arena *arena = arena_new();
    struct error err;
    bool ok = run(arena, (const char *const *)argv + (argc > 0), &err) && file_flush_output(&err);
    if (!ok) {
        fflush(stdout);
        error_print(&err, err.status == STATUS_WAITING ? "waiting" : "error", stderr);
    }
    arena_free(arena);
    return ok ? STATUS_DONE : (int)err.status;
}
