#include "cmd/help.h"

#include "cmd/arguments.h"
#include "cmd/settings.h"

static void print_item(const char *term, const char *meaning, FILE *stream)
{
    fprintf(stream, "  %-23s %s\n", term, meaning);
}

static void print_unbuilt(struct arena *arena, struct strings names, FILE *stream)
{
    if (names.count)
        fprintf(stream, "  Not built yet: %s.\n", strings_join(arena, names, ", "));
}

static void print_commands(struct arena *arena, FILE *stream)
{
    struct strings unbuilt = {0};
    fputs("\nCommands:\n", stream);
    for (const struct command *command = commands; command < commands + command_count; command++) {
        if (command->run)
            print_item(arena_printf(arena, "%s %s", command->name, command->operands),
                       command->help, stream);
        else
            strings_add(arena, &unbuilt, command->name);
    }
    print_unbuilt(arena, unbuilt, stream);
}

static void print_options(struct arena *arena, const struct command *command, FILE *stream)
{
    fputs("\nOptions:\n", stream);
    for (const struct option *option = options; option < options + option_count; option++) {
        if (command && !option_serves(arena, option, command))
            continue;
        const char *letter = option->letter ? arena_printf(arena, "-%c,", option->letter) : "";
        const char *term = arena_printf(arena, "%3s --%s %s", letter, option->name,
                                        option->kind ? option->kind : "");
        const char *meaning = option->help;
        if (option->commands && !command)
            meaning =
                arena_printf(arena, "%s (%s)", meaning,
                             strings_join(arena, text_split(arena, option->commands, " "), ", "));
        print_item(term, meaning, stream);
    }
}

static void print_settings(struct arena *arena, FILE *stream)
{
    fputs("\nSettings, also as KFORGE_KEY in the environment and 'key = value' in kforge.conf:\n",
          stream);
    for (const struct setting *setting = settings; setting < settings + setting_count; setting++) {
        const char *meaning = setting->help;
        if (*setting->initial)
            meaning = arena_printf(arena, "%s (default: %s)", meaning, setting->initial);
        print_item(arena_printf(arena, "%s %s", settings_flag(arena, setting), setting->kind),
                   meaning, stream);
    }
}

void help_print(struct arena *arena, const struct command *command, FILE *stream)
{
    if (command) {
        fprintf(stream, "Usage: kforge %s [OPTION...] %s\n  %s%s\n", command->name,
                command->operands, command->help, command->run ? "" : " (not built yet)");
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
