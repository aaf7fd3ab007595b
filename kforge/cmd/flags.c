#include "cmd/flags.h"

#include <ctype.h>
#include <string.h>

/* A comma also stands inside flags: -DSIZES=1,2 and -Wl,-rpath,lib. */
static bool comma_separates(const char *item, const char *rest)
{
    if (!*rest || isspace((unsigned char)*rest))
        return true;
    if (text_starts(item, "-W") || text_starts(item, "-X"))
        return false;
    return *rest == '-' || item[0] != '-' || text_starts(item, "-l");
}

static bool starts_with_any(struct arena *arena, const char *flag, const char *prefixes)
{
    struct strings list = text_split(arena, prefixes, " ");
    for (size_t i = 0; i < list.count; i++)
        if (text_starts(flag, list.items[i]))
            return true;
    return false;
}

static bool is_plain(const char *text)
{
    while (isalnum((unsigned char)*text) || (*text && strchr("-_=+.:", *text)))
        text++;
    return !*text;
}

/* An allow-list, since compilers have many ways to run a program (-fplugin, -B, -wrapper, @FILE,
 * -ccbin). nvcc also hands its arguments to a shell. */
static bool runs_no_program(struct arena *arena, const char *flag)
{
    if (starts_with_any(arena, flag, "-D -U"))
        return !strpbrk(flag, "$`\\");
    if (starts_with_any(arena, flag, "-I -L -isystem -iquote"))
        return !strpbrk(flag, "$`\\\"");
    return is_plain(flag) &&
           starts_with_any(arena, flag,
                           "-std= -O -f -m -l -W -g -pthread -use_fast_math --use_fast_math "
                           "--expt- --extended-lambda") &&
           !starts_with_any(arena, flag,
                            "-fplugin -fpass-plugin -fuse-ld -fmodule -fcompare-debug -lib= -ldir");
}

static bool wants_next_word(struct arena *arena, const char *flag)
{
    return strings_has(text_split(arena, "-I -D -U -L -l -isystem -iquote", " "), flag);
}

static bool read_words(struct arena *arena, const struct assignment *assignment,
                       struct strings *flags, struct error *err)
{
    /* Quotes around several flags, as in a shell script, do not make them one. */
    struct assignment bare = *assignment;
    const char *inside = assignment_text(arena, assignment);
    if (strstr(inside, " -") || !strchr(inside, '-'))
        bare.value = inside;

    struct strings words;
    if (!assignment_split(arena, &bare, comma_separates, &words, err))
        return false;
    *flags = (struct strings){0};
    for (size_t i = 0; i < words.count; i++) {
        const char *flag = words.items[i];
        if (wants_next_word(arena, flag)) {
            if (++i == words.count)
                return error_at(err, assignment->where, "%s ends with %s, which needs a value",
                                assignment->name, flag);
            flag = arena_printf(arena, "%s%s", flag, words.items[i]);
        }
        strings_add(arena, flags, flag);
    }
    return true;
}

static bool check_trust(struct arena *arena, const struct assignment *assignment,
                        struct strings flags, struct error *err)
{
    for (size_t i = 0; i < flags.count && assignment->origin == ORIGIN_PROJECT; i++)
        if (!runs_no_program(arena, flags.items[i]))
            return error_at(err, assignment->where,
                            "a project's file may not give '%.200s', since compiler flags can run "
                            "programs; use -I, -D, -U, -std=, -O, -f, -m, -l and -L here, or give "
                            "this setting as a flag, in the environment or in your own file",
                            flags.items[i]);
    return true;
}

bool flags_read(struct arena *arena, const struct assignment *assignment, void *field,
                struct error *err)
{
    struct strings *flags = field;
    return read_words(arena, assignment, flags, err) && check_trust(arena, assignment, *flags, err);
}

bool flags_read_libs(struct arena *arena, const struct assignment *assignment, void *field,
                     struct error *err)
{
    struct strings *libs = field;
    if (!read_words(arena, assignment, libs, err))
        return false;
    for (size_t i = 0; i < libs->count; i++)
        if (libs->items[i][0] != '-' && !strpbrk(libs->items[i], "./"))
            libs->items[i] = arena_printf(arena, "-l%s", libs->items[i]);
    return check_trust(arena, assignment, *libs, err);
}

static const char *locate_flag(struct arena *arena, const char *root, const char *flag)
{
    if (text_starts(flag, "-L"))
        return arena_printf(arena, "-L%s", assignment_locate(arena, root, flag + 2));
    return flag[0] == '-' ? flag : assignment_locate(arena, root, flag);
}

struct strings flags_for_linker(struct arena *arena, const char *root, struct strings flags,
                                struct strings libs)
{
    struct strings all = {0};
    for (size_t i = 0; i < flags.count; i++)
        if (starts_with_any(arena, flags.items[i], "-l -L"))
            strings_add(arena, &all, locate_flag(arena, root, flags.items[i]));
    for (size_t i = 0; i < libs.count; i++)
        strings_add(arena, &all, locate_flag(arena, root, libs.items[i]));
    return all;
}
