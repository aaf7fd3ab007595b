#include "cmd/completion.h"

#include "base/embedded.h"
#include "cmd/arguments.h"
#include "cmd/cache_actions.h"
#include "cmd/command.h"
#include "cmd/settings.h"

#include <string.h>

/* An option or a setting. */
struct flag {
    const char *name, *kind, *help; /* `kind` is NULL if it needs no value */
};

struct flags {
    struct flag *items;
    size_t count;
};

/* Those of one command, or with NULL those that all commands take. */
static struct flags list_flags(struct arena *arena, const struct command *command)
{
    struct flags flags = {0};
    for (const struct option *at = options; at < options + option_count; at++) {
        if (command ? !at->commands || !option_serves(arena, at, command) : at->commands != NULL)
            continue;
        struct flag flag = {arena_printf(arena, "--%s", at->name), at->kind, at->help};
        APPEND(arena, flags.items, flags.count, flag);
        flag.name = arena_printf(arena, "-%c", at->letter);
        if (at->letter)
            APPEND(arena, flags.items, flags.count, flag);
    }
    for (const struct setting *at = settings; !command && at < settings + setting_count; at++) {
        struct flag flag = {settings_flag(arena, at), at->read == assignment_bool ? NULL : at->kind,
                            at->help};
        APPEND(arena, flags.items, flags.count, flag);
    }
    return flags;
}

/* Each as NAME, or as NAME=KIND if it needs a value. */
static void put_bash_flags(const char *command, struct flags flags, FILE *stream)
{
    fprintf(stream, "    [%s]='", command);
    for (const struct flag *flag = flags.items; flag < flags.items + flags.count; flag++)
        fprintf(stream, " %s%s%s", flag->name, flag->kind ? "=" : "", flag->kind ? flag->kind : "");
    fputs("'\n", stream);
}

void completion_bash(struct arena *arena, FILE *stream)
{
    fputs("declare -gA _kforge_flags=(\n", stream);
    put_bash_flags("-", list_flags(arena, NULL), stream);
    for (const struct command *command = commands; command < commands + command_count; command++)
        put_bash_flags(command->name, list_flags(arena, command), stream);
    fprintf(stream, ")\n_kforge_actions='%s'\n\n%s",
            strings_join(arena, cache_action_names(arena), " "),
            embedded_text("kforge/cmd/parts/completion.bash"));
}

/* Inside single quotes, and in the brackets of an _arguments specification. */
static void put_zsh_text(const char *text, FILE *stream)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stream);
        else
            fprintf(stream, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void put_zsh_flags(struct flags flags, FILE *stream)
{
    for (const struct flag *flag = flags.items; flag < flags.items + flags.count; flag++) {
        const char *joint = flag->name[1] == '-' ? "=" : "+";
        fprintf(stream, "    '*%s%s[", flag->name, flag->kind ? joint : "");
        put_zsh_text(flag->help, stream);
        fputc(']', stream);
        if (flag->kind)
            fprintf(stream, ":%s:%s", flag->kind,
                    text_equal(flag->kind, "DIR") ? "_files -/" : "_files");
        fputs("'\n", stream);
    }
}

void completion_zsh(struct arena *arena, FILE *stream)
{
    fputs("#compdef kforge\n\nlocal -a subcommands=(\n", stream);
    for (const struct command *command = commands; command < commands + command_count; command++) {
        fprintf(stream, "    '%s:", command->name);
        put_zsh_text(command->help, stream);
        fputs("'\n", stream);
    }
    fprintf(stream, ")\nlocal -a actions=(%s)\nlocal -a flags=(\n",
            strings_join(arena, cache_action_names(arena), " "));
    put_zsh_flags(list_flags(arena, NULL), stream);
    fputs(")\nlocal -a names=(${subcommands%%:*}) earlier=(${words[2,CURRENT-1]})\n"
          "local -a named=(${earlier:*names})\n"
          "local subcommand=$named[1]\n"
          "case ${subcommand:-build} in\n",
          stream);
    for (const struct command *command = commands; command < commands + command_count; command++) {
        fprintf(stream, "%s) flags+=(\n", command->name);
        put_zsh_flags(list_flags(arena, command), stream);
        fputs(") ;;\n", stream);
    }
    fprintf(stream, "esac\n\n%s", embedded_text("kforge/cmd/parts/completion.zsh"));
}
