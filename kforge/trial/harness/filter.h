/* filter.h: seccomp filters that refuse listed system calls. It only makes system calls itself,
 * so it is safe between fork and exec. */
#ifndef KFORGE_FILTER_H
#define KFORGE_FILTER_H

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define FILTER_ARCH AUDIT_ARCH_X86_64
#else
#define FILTER_ARCH AUDIT_ARCH_AARCH64
#endif

enum {
    FILTER_MOST_RULES = 64,
    /* Calls from this one on are newer than the lists, and C libraries do without them. */
    FILTER_FIRST_UNKNOWN = 452,
};

struct filter_rule {
    int call;
    uint32_t mask, value; /* with a mask, allowed if the first argument has `value` under it */
};

struct filter {
    struct sock_filter steps[8 + 6 * FILTER_MOST_RULES];
    unsigned short count;
};

static inline void filter_step(struct filter *filter, uint16_t code, uint32_t operand,
                               uint8_t if_true, uint8_t if_false)
{
    filter->steps[filter->count++] = (struct sock_filter){code, if_true, if_false, operand};
}

static inline void filter_load(struct filter *filter, size_t offset)
{
    filter_step(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static inline void filter_answer(struct filter *filter, uint32_t answer)
{
    filter_step(filter, BPF_RET | BPF_K, answer, 0, 0);
}

static inline void filter_add(struct filter *filter, struct filter_rule rule)
{
    filter_step(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)rule.call, 0, rule.mask ? 5 : 1);
    if (rule.mask) {
        filter_load(filter, offsetof(struct seccomp_data, args));
        filter_step(filter, BPF_ALU | BPF_AND | BPF_K, rule.mask, 0, 0);
        filter_step(filter, BPF_JMP | BPF_JEQ | BPF_K, rule.value, 0, 1);
        filter_answer(filter, SECCOMP_RET_ALLOW);
    }
    /* A filter cannot see the flags of clone3; told that it is missing, callers use clone. */
    filter_answer(filter, SECCOMP_RET_ERRNO | (rule.call == SYS_clone3 ? ENOSYS : EPERM));
}

/* For every thread, and for good. At most FILTER_MOST_RULES. */
static inline bool filter_install(const struct filter_rule *rules, size_t count)
{
    struct filter filter = {.count = 0};
    filter_load(&filter, offsetof(struct seccomp_data, arch));
    filter_step(&filter, BPF_JMP | BPF_JEQ | BPF_K, FILTER_ARCH, 1, 0);
    filter_answer(&filter, SECCOMP_RET_KILL_PROCESS);
    filter_load(&filter, offsetof(struct seccomp_data, nr));
    filter_step(&filter, BPF_JMP | BPF_JGE | BPF_K, FILTER_FIRST_UNKNOWN, 0, 1);
    filter_answer(&filter, SECCOMP_RET_ERRNO | ENOSYS);
    for (size_t i = 0; i < count; i++)
        filter_add(&filter, rules[i]);
    filter_answer(&filter, SECCOMP_RET_ALLOW);

    struct sock_fprog program = {filter.count, filter.steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0;
}

#endif
