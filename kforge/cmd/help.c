#include "cmd/help.h"

#include "cmd/arguments.h"
#include "cmd/completion.h"
#include "cmd/manpage.h"
#include "cmd/settings.h"

static void print_item(const char *term, const char *meaning, FILE *stream)
{
    fprintf(stream, "  %-23s %s\n", term, meaning);
}

static void print_commands(struct arena *arena, FILE *stream)
{
    fputs("\nCommands:\n", stream);
    for (const struct command *command = commands; command < commands + command_count; command++)
        print_item(arena_printf(arena, "%s %s", command->name, command->operands), command->help,
                   stream);
}

static void print_options(struct arena *arena, const struct command *command, FILE *stream)
{
    fputs("\nOptions:\n", stream);
    for (const struct option *option = options; option < options + option_count; option++)
        if (!command || option_serves(arena, option, command))
            print_item(option_usage(arena, option),
                       command ? option->help : option_meaning(arena, option), stream);
}

static void print_settings(struct arena *arena, FILE *stream)
{
    fputs("\nSettings, also as KFORGE_KEY in the environment and 'key = value' in kforge.conf:\n",
          stream);
    for (const struct setting *setting = settings; setting < settings + setting_count; setting++)
        print_item(arena_printf(arena, "%s %s", settings_flag(arena, setting), setting->kind),
                   settings_meaning(arena, setting), stream);
}

void help_print(struct arena *arena, const struct command *command, FILE *stream)
{
    if (command) {
        fprintf(stream, "Usage: kforge %s [OPTION...] %s\n  %s\n", command->name, command->operands,
                command->help);
    } else {
        fputs("Usage: kforge [COMMAND] [OPTION...] [NAME...]\n"
              "Finds the functions marked '@kforge', searches for faster versions of them, checks\n"
              "and caches the winners, and writes sources for your build to link.\n",
              stream);
        print_commands(arena, stream);
    }
    print_options(arena, command, stream);
    print_settings(arena, stream);
    fputs("\nExit status: 0 done; 1 failed or rejected; 2 wrong usage, setting or annotation;\n"
          "3 a miss under 'miss = fail'; 75 waiting for a model's answers or for hardware.\n",
          stream);
}

bool help_generate(struct arena *arena, const char *kind, FILE *stream, struct error *err)
{
    static const struct {
        const char *kind;
        void (*print)(struct arena *arena, FILE *stream);
    } forms[] = {{"man", manpage_program},
                 {"man-conf", manpage_settings},
                 {"bash", completion_bash},
                 {"zsh", completion_zsh}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (text_equal(forms[i].kind, kind)) {
            forms[i].print(arena, stream);
            return true;
        }
    }
    return error_usage(err, "--generate is '%.200s'; use man, man-conf, bash or zsh", kind);
}
