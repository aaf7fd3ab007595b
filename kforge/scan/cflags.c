#include "scan/cflags.h"

#include "base/file.h"
#include "scan/source.h"

#include <string.h>

/* Installed libraries differ from machine to machine, so their headers stay out of keys. */
static bool is_installed(struct arena *arena, const char *root, const char *folder)
{
    const char *real = path_real(arena, folder);
    if (!real || source_relative(root, real))
        return false;
    return source_relative("/usr/include", real) || source_relative("/usr/local/include", real) ||
           source_relative("/usr/lib", real) ||
           file_exists(path_join(arena, real, "cuda_runtime.h"));
}

static void add_folder(struct arena *arena, const char *root, const char *option, const char *value,
                       struct cflags *flags)
{
    const char *folder = path_join(arena, root, value);
    if (strlen(option) == 2) {
        strings_add(arena, &flags->all, arena_printf(arena, "%s%s", option, folder));
    } else { /* nvcc takes these only apart */
        strings_add(arena, &flags->all, option);
        strings_add(arena, &flags->all, folder);
    }
    if (text_equal(option, "-iquote"))
        strings_add(arena, &flags->quote_folders, folder);
    else if (text_equal(option, "-I") && !is_installed(arena, root, folder))
        strings_add(arena, &flags->angle_folders, folder);
}

/* The option that the flag starts with, if it is one that takes a value. */
static const char *option_of(const char *flag)
{
    static const char *const options[] = {"-D", "-U", "-I", "-L", "-isystem", "-iquote"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_starts(flag, options[i]))
            return options[i];
    return NULL;
}

bool cflags_read(struct arena *arena, const char *root, struct strings given, struct cflags *flags,
                 struct error *err)
{
    *flags = (struct cflags){0};
    for (size_t i = 0; i < given.count; i++) {
        const char *flag = given.items[i], *option = option_of(flag);
        if (text_starts(flag, "-include") || text_starts(flag, "-imacros"))
            return error_usage(err,
                               "the flag '%s' would hide a header from the key; #include it in the "
                               "reference's file",
                               flag);
        if (option) {
            const char *value = flag + strlen(option);
            if (!*value && ++i == given.count)
                return error_usage(err, "the flag '%s' needs a value", flag);
            value = *value ? value : given.items[i];
            if (!strchr("DU", option[1])) {
                add_folder(arena, root, option, value, flags);
                continue;
            }
            flag = arena_printf(arena, "%s%s", option, value);
        }
        strings_add(arena, &flags->all, flag);
        strings_add(arena, &flags->hashed, flag);
    }
    return true;
}
