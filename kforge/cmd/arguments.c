#include "cmd/arguments.h"

#include "cmd/command.h"
#include "cmd/settings.h"

#include <ctype.h>
#include <string.h>

#define FIELD(member) offsetof(struct arguments, member)

static bool read_folder(struct arena *arena, const struct assignment *assignment, void *field,
                        struct error *err)
{
    strings_add(arena, field, assignment->value);
    return *assignment->value || assignment_refuse(assignment, "name a folder", err);
}

static bool read_word(struct arena *arena, const struct assignment *assignment, void *field,
                      struct error *err)
{
    *(const char **)field = arena_strdup(arena, assignment->value);
    return *assignment->value || assignment_refuse(assignment, "give a value", err);
}

const struct option options[] = {
    {'C', "directory", "DIR", read_folder, FIELD(folders), NULL, "change to DIR first"},
    {'j', "jobs", "N", assignment_count, FIELD(jobs), NULL,
     "compile N files at once (default: one for each core)"},
    {'n', "dry-run", NULL, NULL, FIELD(dry_run), NULL, "say what would be done; change nothing"},
    {'q', "quiet", NULL, NULL, FIELD(quiet), NULL, "no progress, and no table after a build"},
    {'v', "verbose", NULL, NULL, FIELD(verbose), NULL, "show every trial and decision"},
    {0, "json", NULL, NULL, FIELD(json), NULL, "print the result as JSON"},
    {0, "lib", NULL, NULL, FIELD(lib), "build tune", "also compile libkforge_kernels.a"},
    {0, "link", NULL, NULL, FIELD(link), "build tune", "as --lib, and also write kforge_libs.ld"},
    {0, "brief", NULL, NULL, FIELD(brief), "build", "no table if no emitted file changes"},
    {0, "keep", NULL, NULL, FIELD(keep), "try", "cache a candidate that beats the winner"},
    {0, "quick", NULL, NULL, FIELD(quick), "try", "only the cheap checks that steer a search"},
    {'o', "output", "FILE", read_word, FIELD(output), "report",
     "where to write the page; - is standard output"},
    {0, "torch", NULL, NULL, FIELD(torch), "init", "annotate the class Model in each Python FILE"},
    {0, "all", NULL, NULL, FIELD(all), "cache", "push or export every project's entries"},
    {0, "unbeaten", NULL, NULL, FIELD(unbeaten), "cache", "also push entries that have no winner"},
    {0, "max-size", "SIZE", assignment_size, FIELD(max_size), "cache",
     "what gc may leave: 500M, 2G"},
    {0, "max-age", "TIME", assignment_duration, FIELD(max_age), "cache",
     "how long gc lets things lie unused"},
    {0, "generate", "WORD", read_word, FIELD(generate), NULL,
     "print a manual page or completions: man, man-conf, bash or zsh"},
    {'h', "help", NULL, NULL, FIELD(help), NULL, "show this help"},
    {0, "version", NULL, NULL, FIELD(version), NULL, "show the version"},
};
const size_t option_count = COUNT_OF(options);

struct parser {
    struct arena *arena;
    const char *const *next;
    struct arguments *arguments;
    bool used[COUNT_OF(options)];
};

bool option_serves(struct arena *arena, const struct option *option, const struct command *command)
{
    return !option->commands ||
           strings_has(text_split(arena, option->commands, " "), command->name);
}

const char *option_usage(struct arena *arena, const struct option *option)
{
    const char *letter = option->letter ? arena_printf(arena, "-%c,", option->letter) : "";
    return arena_printf(arena, "%3s --%s %s", letter, option->name,
                        option->kind ? option->kind : "");
}

const char *option_meaning(struct arena *arena, const struct option *option)
{
    if (!option->commands)
        return option->help;
    return arena_printf(arena, "%s (%s)", option->help,
                        strings_join(arena, text_split(arena, option->commands, " "), ", "));
}

/* Takes the next word as the value, unless one was attached to the option. */
static bool take_value(struct parser *parser, struct assignment *flag, const char *kind,
                       struct error *err)
{
    if (!flag->value && !*parser->next)
        return error_usage(err, "%s needs a value: %s %s", flag->name, flag->name, kind);
    if (!flag->value)
        flag->value = *parser->next++;
    return true;
}

static bool take_option(struct parser *parser, const struct option *option, struct assignment flag,
                        struct error *err)
{
    void *field = (char *)parser->arguments + option->offset;
    parser->used[option - options] = true;
    if (!option->kind) {
        *(bool *)field = true;
        return !flag.value || error_usage(err, "%s takes no value", flag.name);
    }
    /* As for make, -j may stand alone. */
    if (option->letter == 'j' && !flag.value &&
        !(*parser->next && isdigit((unsigned char)**parser->next)))
        flag.value = "0";
    return take_value(parser, &flag, option->kind, err) &&
           option->read(parser->arena, &flag, field, err);
}

static bool next_is_bool(const struct parser *parser)
{
    bool truth;
    struct error ignored;
    struct assignment next = {.name = "", .value = *parser->next};
    return next.value && assignment_bool(parser->arena, &next, &truth, &ignored);
}

static bool take_setting(struct parser *parser, const struct setting *setting,
                         struct assignment flag, struct error *err)
{
    flag.name = settings_flag(parser->arena, setting);
    if (!flag.value && setting->read == assignment_bool && !next_is_bool(parser))
        flag.value = "true";
    if (!take_value(parser, &flag, setting->kind, err))
        return false;
    flag.value = text_trim(parser->arena, flag.value);

    struct assignments *given = &parser->arguments->settings;
    for (size_t i = 0; i < given->count && text_equal(setting->kind, "LIST"); i++) {
        struct assignment *earlier = &given->items[i];
        if (text_equal(earlier->name, flag.name)) {
            earlier->value = arena_printf(parser->arena, "%s %s", earlier->value, flag.value);
            return true;
        }
    }
    APPEND(parser->arena, given->items, given->count, flag);
    return true;
}

static bool refuse_option(struct arena *arena, const char *typed, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < option_count; i++)
        strings_add(arena, &names, arena_printf(arena, "--%s", options[i].name));
    for (size_t i = 0; i < setting_count; i++)
        strings_add(arena, &names, settings_flag(arena, &settings[i]));
    const char *closest = text_closest(typed, names);
    return closest ? error_usage(err, "'%s' is no option; did you mean '%s'?", typed, closest)
                   : error_usage(err, "'%.200s' is no option; 'kforge --help' lists them", typed);
}

static bool take_long(struct parser *parser, const char *word, struct error *err)
{
    size_t length = strcspn(word, "=");
    struct assignment flag = {.name = arena_strndup(parser->arena, word, length),
                              .value = word[length] ? word + length + 1 : NULL,
                              .origin = ORIGIN_FLAG};
    const char *name = flag.name + strlen("--");
    for (size_t i = 0; i < option_count; i++)
        if (text_equal(options[i].name, name))
            return take_option(parser, &options[i], flag, err);
    const struct setting *setting = settings_find(name);
    return setting ? take_setting(parser, setting, flag, err)
                   : refuse_option(parser->arena, flag.name, err);
}

/* "-qn", "-j4" */
static bool take_letters(struct parser *parser, const char *word, struct error *err)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option *option = options;
        while (option < options + option_count && option->letter != *letter)
            option++;
        if (option == options + option_count)
            return refuse_option(parser->arena, word, err);

        struct assignment flag = {.name = arena_printf(parser->arena, "-%c", *letter),
                                  .value = option->kind && letter[1] ? letter + 1 : NULL,
                                  .origin = ORIGIN_FLAG};
        if (!take_option(parser, option, flag, err))
            return false;
        if (option->kind)
            break;
    }
    return true;
}

static void take_operand(struct parser *parser, const char *word)
{
    struct arguments *arguments = parser->arguments;
    bool first = !arguments->command_given && !arguments->operands.count;
    if (first && text_equal(word, "help")) {
        arguments->help = true;
    } else if (first && command_find(word)) {
        arguments->command = command_find(word);
        arguments->command_given = true;
    } else {
        strings_add(parser->arena, &arguments->operands, word);
    }
}

static bool check_usage(const struct parser *parser, struct error *err)
{
    const struct arguments *arguments = parser->arguments;
    const struct command *command = arguments->command;
    for (size_t i = 0; i < option_count; i++)
        if (parser->used[i] && !option_serves(parser->arena, &options[i], command))
            return error_usage(err, "'kforge %s' takes no --%s", command->name, options[i].name);
    if (arguments->operands.count < command->fewest || arguments->operands.count > command->most)
        return error_usage(err, "usage: kforge %s %s", command->name, command->operands);
    if (arguments->quiet && arguments->verbose)
        return error_usage(err, "-q and -v contradict each other; give one");
    return true;
}

bool arguments_parse(struct arena *arena, const char *const *argv, struct arguments *arguments,
                     struct error *err)
{
    *arguments = (struct arguments){.command = command_find("build")};
    for (const char *const *word = argv; *word; word++)
        strings_add(arena, &arguments->words, *word);
    struct parser parser = {.arena = arena, .next = argv, .arguments = arguments};
    for (bool options_ended = false; *parser.next;) {
        const char *word = *parser.next++;
        if (options_ended || word[0] != '-' || !word[1])
            take_operand(&parser, word);
        else if (text_equal(word, "--"))
            options_ended = true;
        else if (!(word[1] == '-' ? take_long : take_letters)(&parser, word, err))
            return false;
    }
    return arguments->help || arguments->version || check_usage(&parser, err);
}
