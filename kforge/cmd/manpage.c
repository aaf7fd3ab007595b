#include "cmd/manpage.h"

#include "base/embedded.h"
#include "cmd/arguments.h"
#include "cmd/command.h"
#include "cmd/settings.h"
#include "cmd/version.h"

/* As typed, so that it can be copied from the page. */
static void put_line(const char *text, FILE *stream)
{
    fputs("\\&", stream);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\\' ? "\\e"
                                             : NULL;
        if (escape)
            fputs(escape, stream);
        else
            fputc(*text, stream);
    }
    fputc('\n', stream);
}

static void put_item(const char *term, const char *meaning, FILE *stream)
{
    fputs(".TP\n.B ", stream);
    put_line(term, stream);
    put_line(meaning, stream);
}

static void put_head(const char *title, const char *part, FILE *stream)
{
    fprintf(stream, ".TH %s \"\" \"kforge " KFORGE_VERSION "\"\n%s", title, embedded_text(part));
}

void manpage_program(struct arena *arena, FILE *stream)
{
    put_head("KFORGE 1", "kforge/cmd/parts/program_head.roff", stream);
    fputs(".SH COMMANDS\n", stream);
    for (const struct command *command = commands; command < commands + command_count; command++)
        put_item(arena_printf(arena, "%s %s", command->name, command->operands), command->help,
                 stream);
    fputs(".SH OPTIONS\nEach setting of\n.BR kforge.conf (5)\nis an option too.\n", stream);
    for (const struct option *option = options; option < options + option_count; option++)
        put_item(text_trim(arena, option_usage(arena, option)), option_meaning(arena, option),
                 stream);
    fputs(embedded_text("kforge/cmd/parts/program_tail.roff"), stream);
}

void manpage_settings(struct arena *arena, FILE *stream)
{
    put_head("KFORGE.CONF 5", "kforge/cmd/parts/settings_head.roff", stream);
    for (const struct setting *setting = settings; setting < settings + setting_count; setting++)
        put_item(arena_printf(arena, "%s = %s", setting->name, setting->kind),
                 settings_meaning(arena, setting), stream);
    fputs(".SH SEE ALSO\n.BR kforge (1)\n", stream);
}
