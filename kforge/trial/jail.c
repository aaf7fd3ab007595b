#include "trial/jail.h"

#include "base/file.h"
#include "base/host.h"
#include "base/reaper.h"
#include "trial/landlock.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const rlim_t LARGEST_FILE = (rlim_t)1 << 30;

static const char SYSTEM_PATHS[] = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys "
                                   "/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf "
                                   "/etc/ld.so.conf.d";

/* What the compilers and the driver need in order to behave as they do outside. */
static const char PASSED_VARIABLES[] = "LD_LIBRARY_PATH CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER "
                                       "NVCC_CCBIN";

/* What the child does to itself before it starts its program. */
struct restraints {
    struct cell cell;
    const struct landlock_paths *paths; /* NULL: no Landlock */
};

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool restrain(const void *context)
{
    const struct restraints *restraints = context;
    const struct cell *cell = &restraints->cell;
    return (!restraints->paths || landlock_enter(restraints->paths)) &&
           lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_FSIZE, LARGEST_FILE) &&
           lower_limit(RLIMIT_DATA, cell->private_bytes) &&
           (!cell->address_bytes || lower_limit(RLIMIT_AS, cell->address_bytes));
}

static struct strings gpu_devices(struct arena *arena)
{
    struct strings devices = text_split(arena, "/dev/dxg", " ");
    glob_t found;
    if (glob("/dev/nvidia*", 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add(arena, &devices, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return devices;
}

static void add_mounts(struct arena *arena, struct strings *argv, const char *option,
                       struct strings paths)
{
    for (size_t i = 0; i < paths.count; i++) {
        strings_add(arena, argv, option);
        strings_add(arena, argv, paths.items[i]);
        strings_add(arena, argv, paths.items[i]);
    }
}

/* There is no --new-session, since the child has a session of its own and must stay in its group.
 */
static struct strings under_bubblewrap(struct arena *arena, const struct jail *jail,
                                       struct cell cell, struct strings command)
{
    struct strings argv = text_split(
        arena, "bwrap --unshare-all --die-with-parent --cap-drop ALL --proc /proc --dev /dev", " ");
    add_mounts(arena, &argv, "--ro-bind-try", jail->readable);
    add_mounts(arena, &argv, "--ro-bind", cell.readable);
    if (cell.gpu)
        add_mounts(arena, &argv, "--dev-bind-try", gpu_devices(arena));
    const char *last[] = {
        "--bind",       cell.writable, cell.writable, "--bind",       cell.writable,
        "/dev/shm",     "--chdir",     cell.writable, "--remount-ro", "/dev",
        "--remount-ro", "/",           "--"};
    strings_add_all(arena, &argv, (struct strings){last, COUNT_OF(last)});
    strings_add_all(arena, &argv, command);
    return argv;
}

/* Landlock keeps other processes' memory and environment closed, so all of /proc may be read. The
 * CUDA driver names its threads by writing there. */
static const struct landlock_paths *paths_for(struct arena *arena, const struct jail *jail,
                                              struct cell cell)
{
    struct landlock_paths *paths = arena_alloc(arena, 1, sizeof *paths);
    paths->writable = cell.writable;
    paths->readable = text_split(arena, "/proc /dev/urandom", " ");
    strings_add_all(arena, &paths->readable, jail->readable);
    strings_add_all(arena, &paths->readable, cell.readable);
    paths->devices = text_split(arena, "/dev/null /dev/zero", " ");
    if (cell.gpu) {
        strings_add_all(arena, &paths->devices, gpu_devices(arena));
        strings_add(arena, &paths->devices, "/proc/self/task");
    }
    return paths;
}

struct process jail_process(struct arena *arena, const struct jail *jail, struct cell cell,
                            struct strings argv)
{
    struct restraints *restraints = arena_alloc(arena, 1, sizeof *restraints);
    restraints->cell = cell;
    if (jail->kind == CONFINE_LANDLOCK)
        restraints->paths = paths_for(arena, jail, cell);
    if (jail->kind == CONFINE_BUBBLEWRAP)
        argv = under_bubblewrap(arena, jail, cell, argv);

    struct strings environment = {0};
    strings_add_all(arena, &environment, jail->environment);
    strings_add(arena, &environment, arena_printf(arena, "HOME=%s", cell.writable));
    strings_add(arena, &environment, arena_printf(arena, "TMPDIR=%s", cell.writable));
    return (struct process){.argv = argv.items,
                            .environment = environment.items,
                            .folder = cell.writable,
                            .prepare = restrain,
                            .context = restraints};
}

static bool is_within(const char *path, const char *folder)
{
    return text_starts(path, folder) && strchr("/", path[strlen(folder)]);
}

/* Bubblewrap cannot mount on a link, so what is already there is not mounted again. */
static void add_unless_covered(struct arena *arena, struct jail *jail, const char *path)
{
    for (size_t i = 0; i < jail->readable.count; i++)
        if (is_within(path, jail->readable.items[i]))
            return;
    strings_add(arena, &jail->readable, path);
}

/* A folder such as the home folder or ~/.local may be a compiler's root, and holds much else. */
static bool is_personal(const char *folder)
{
    const char *home = getenv("HOME");
    return text_equal(folder, "/") || path_name(folder)[0] == '.' ||
           (home && is_within(home, folder));
}

/* Under its own name, and under the one that a link to it leads to. */
static void add_readable(struct arena *arena, struct jail *jail, const char *folder)
{
    static const char *const parts[] = {"bin", "include", "lib", "lib64", "libexec"};
    const char *real = folder[0] == '/' ? path_real(arena, folder) : NULL;
    const char *names[] = {folder, real};
    for (size_t name = 0; real && name < COUNT_OF(names); name++) {
        if (!is_personal(real))
            add_unless_covered(arena, jail, names[name]);
        for (size_t i = 0; is_personal(real) && i < COUNT_OF(parts); i++)
            add_unless_covered(arena, jail, path_join(arena, names[name], parts[i]));
    }
}

/* Threads are bound, since the kernel often wakes two on one core, where each waits out the other's
 * spinning. Idle ones spin long enough to be awake for a call, and no longer. */
struct strings jail_thread_variables(struct arena *arena)
{
    struct strings variables =
        text_split(arena, "OMP_PROC_BIND=spread GOMP_SPINCOUNT=10000 KMP_BLOCKTIME=1", " ");
    strings_add(arena, &variables, arena_printf(arena, "OMP_NUM_THREADS=%d", host_cores()));
    return variables;
}

static void furnish(struct arena *arena, struct jail *jail, struct strings roots)
{
    jail->readable = text_split(arena, SYSTEM_PATHS, " ");
    struct buffer path = {0};
    buffer_puts(&path, "PATH=");
    for (size_t i = 0; i < roots.count; i++) {
        add_readable(arena, jail, roots.items[i]);
        buffer_printf(&path, "%s/bin:", roots.items[i]);
    }
    buffer_puts(&path, "/usr/bin:/bin");
    strings_add(arena, &jail->environment, buffer_finish(&path, arena));
    strings_add(arena, &jail->environment, "LC_ALL=C");
    strings_add_all(arena, &jail->environment, jail_thread_variables(arena));

    struct strings names = text_split(arena, PASSED_VARIABLES, " ");
    for (size_t i = 0; i < names.count; i++)
        if (getenv(names.items[i]))
            strings_add(arena, &jail->environment,
                        arena_printf(arena, "%s=%s", names.items[i], getenv(names.items[i])));

    const char *libraries = getenv("LD_LIBRARY_PATH");
    struct strings folders = text_split(arena, libraries ? libraries : "", ":");
    for (size_t i = 0; i < folders.count; i++)
        add_readable(arena, jail, folders.items[i]);
}

/* NULL if the jail can run a program, and otherwise why not. */
static const char *try_out(struct arena *arena, const struct jail *jail, const char *folder)
{
    struct cell cell = {.writable = folder, .private_bytes = LARGEST_FILE};
    struct process process =
        jail_process(arena, jail, cell, text_split(arena, "/usr/bin/env", " "));
    process.timeout = 30;

    struct error err;
    struct process_result result;
    const char *reason = NULL;
    if (!process_run(&process, &result, &err))
        reason = arena_strdup(arena, err.message);
    else if (!process_succeeded(&result))
        reason = text_trim(arena, text_shorten(arena, buffer_text(&result.output), 200));
    process_result_free(&result);
    return reason;
}

bool jail_open(struct arena *arena, enum confinement wanted, struct strings roots,
               struct notes notes, struct jail *jail, struct error *err)
{
    *jail = (struct jail){.kind = CONFINE_NONE};
    furnish(arena, jail, roots);
    if (wanted == CONFINE_NONE)
        return true;
    const char *folder = reaper_scratch_folder(arena, err);
    if (!folder)
        return false;

    const char *reasons = "";
    for (jail->kind = CONFINE_BUBBLEWRAP; jail->kind != CONFINE_NONE; jail->kind++) {
        if (wanted != jail->kind && wanted != CONFINE_AUTO && wanted != CONFINE_REQUIRED)
            continue;
        const char *reason = try_out(arena, jail, folder);
        if (!reason)
            return true;
        reasons = arena_printf(arena, "%s (%s: %s)", reasons, jail_name(jail), reason);
    }
    if (wanted != CONFINE_AUTO)
        return error_set(err,
                         "candidates cannot be confined here%s; install bubblewrap, or pass "
                         "--confinement none to run them with all your rights",
                         reasons);
    note(notes, NOTE_WARNING, "candidates run unconfined%s; install bubblewrap", reasons);
    return true;
}

const char *jail_name(const struct jail *jail)
{
    return jail->kind == CONFINE_BUBBLEWRAP ? "bubblewrap"
           : jail->kind == CONFINE_LANDLOCK ? "Landlock and seccomp"
                                            : "none";
}
