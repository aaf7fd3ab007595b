/* The input as the user's kforge.conf, and as a project's. It is refused with a place, or gives
 * settings that can be used; a project's file never names a runner or drops the confinement. */
#include "fuzz.h"

#include "cmd/conf.h"
#include "cmd/settings.h"

#include <unistd.h>

#define USER_FILE "kforge/" CONF_NAME

static bool load(struct arena *arena, struct config *config)
{
    struct error err;
    if (!settings_load(arena, (struct assignments){0}, (struct notes){0}, config, &err)) {
        fuzz_check_refusal(&err);
        return false;
    }
    REQUIRE(config->out[0] == '/' && config->cache_dir.entries[0] == '/');
    REQUIRE(config->effort.rounds > 0 && config->effort.max_time > 0 && config->arch.count);
    return true;
}

static void fuzz(struct arena *arena, const char *input, size_t length)
{
    /* Back again afterwards, since libFuzzer writes to relative paths. */
    const char *before = path_real(arena, ".");
    REQUIRE(chdir(fuzz_folder()) == 0 && setenv("XDG_CONFIG_HOME", fuzz_folder(), 1) == 0);
    struct config config;

    fuzz_write(arena, USER_FILE, input, length);
    fuzz_write(arena, CONF_NAME, "", 0);
    load(arena, &config);

    REQUIRE(rename(USER_FILE, CONF_NAME) == 0);
    if (load(arena, &config))
        REQUIRE(!config.runners.prefixes.count && config.confinement != CONFINE_NONE);
    REQUIRE(chdir(before) == 0);
}
