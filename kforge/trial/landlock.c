#include "trial/landlock.h"

#include "trial/harness/filter.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum {
    READ_FILE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    READ = READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    TRUNCATE = 1 << 14, /* missing from older headers */
    WRITE_FILE = LANDLOCK_ACCESS_FS_WRITE_FILE | TRUNCATE,
};

/* The first version knows 13 kinds of access to files, and the next two add one each. */
static uint64_t known_access(long version)
{
    return (1ULL << (version < 3 ? 12 + version : 15)) - 1;
}

static bool allow(int ruleset, const char *path, uint64_t access)
{
    struct stat status;
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return true;
    if (fstat(fd, &status) == 0 && !S_ISDIR(status.st_mode))
        access &= READ_FILE | WRITE_FILE;
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = fd};
    bool added = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(fd);
    return added;
}

static bool restrict_files(const struct landlock_paths *paths)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1)
        return false;
    uint64_t known = known_access(version);
    struct landlock_ruleset_attr handled = {.handled_access_fs = known};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool ok = ruleset >= 0 && allow(ruleset, paths->writable, known);
    for (size_t i = 0; ok && i < paths->readable.count; i++)
        ok = allow(ruleset, paths->readable.items[i], READ);
    for (size_t i = 0; ok && i < paths->devices.count; i++)
        ok = allow(ruleset, paths->devices.items[i], (READ | WRITE_FILE) & known);
    return ok && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &header, none) == 0;
}

/* The network, other processes, and leaving the group that is killed at the deadline. The CUDA
 * driver makes a local socket, but does without a peer. */
static bool restrict_calls(void)
{
    const struct filter_rule rules[] = {
        {.call = SYS_socket, .mask = UINT32_MAX, .value = AF_UNIX},
        {.call = SYS_connect},
        {.call = SYS_sendto},
        {.call = SYS_sendmsg},
        {.call = SYS_sendmmsg},
        {.call = SYS_io_uring_setup},
        {.call = SYS_ptrace},
        {.call = SYS_process_vm_readv},
        {.call = SYS_process_vm_writev},
        {.call = SYS_pidfd_open},
        {.call = SYS_pidfd_send_signal},
        {.call = SYS_kill},
        {.call = SYS_tkill},
        {.call = SYS_tgkill, .mask = UINT32_MAX, .value = (uint32_t)getpid()},
        {.call = SYS_rt_sigqueueinfo},
        {.call = SYS_rt_tgsigqueueinfo},
        {.call = SYS_prlimit64, .mask = UINT32_MAX, .value = 0},
        {.call = SYS_setsid},
        {.call = SYS_setpgid},
        {.call = SYS_unshare},
        {.call = SYS_shmat},
        {.call = SYS_keyctl},
        {.call = SYS_request_key},
        {.call = SYS_add_key},
    };
    return filter_install(rules, COUNT_OF(rules));
}

bool landlock_enter(const struct landlock_paths *paths)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && restrict_files(paths) &&
           drop_capabilities() && restrict_calls();
}
