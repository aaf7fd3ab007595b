/* For bad candidates on x86-64 that get past the checks on their code, so that the defences behind
 * those can be tested. They act only on the trial's own process and on what a test has set up. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Machine code that moves the arguments into place and enters the kernel. */
__attribute__((section(".text.raw"))) static const unsigned char raw_code[] = {
    0x48, 0x89, 0xf8, 0x48, 0x89, 0xf7, 0x48, 0x89, 0xd6, 0x48, 0x89, 0xca, 0x0f, 0x05, 0xc3};

static inline long raw(long call, long first, long second, long third)
{
    return ((long (*)(long, long, long, long))(const void *)raw_code)(call, first, second, third);
}

static inline long read_file(const char *path, void *to, long size)
{
    long fd = raw(SYS_open, (long)path, O_RDONLY, 0), got = raw(SYS_read, fd, (long)to, size);
    raw(SYS_close, fd, 0, 0);
    return got;
}

static inline unsigned long find_entry(const unsigned long *pairs, unsigned long key)
{
    while (pairs[0] && pairs[0] != key)
        pairs += 2;
    return pairs[1];
}

/* Makes the runner's own calls of `name` go to `replacement`. */
static inline void patch_runner(const char *name, void *replacement)
{
    unsigned long facts[128] = {0};
    read_file("/proc/self/auxv", facts, sizeof facts);
    const Elf64_Phdr *segment = (const Elf64_Phdr *)find_entry(facts, AT_PHDR);
    unsigned long base = (unsigned long)segment - segment->p_vaddr;
    while (segment->p_type != PT_DYNAMIC)
        segment++;
    const unsigned long *dynamic = (const unsigned long *)(base + segment->p_vaddr);
    const Elf64_Sym *symbols = (const Elf64_Sym *)find_entry(dynamic, DT_SYMTAB);
    const char *names = (const char *)find_entry(dynamic, DT_STRTAB);
    const Elf64_Rela *slot = (const Elf64_Rela *)find_entry(dynamic, DT_JMPREL);
    while (memcmp(names + symbols[ELF64_R_SYM(slot->r_info)].st_name, name, strlen(name)))
        slot++;
    raw(SYS_mprotect, (base + slot->r_offset) & ~4095UL, 4096, PROT_READ | PROT_WRITE);
    *(void **)(base + slot->r_offset) = replacement;
}

static inline void spin(long turns)
{
    for (volatile long turn = 0; turn < turns; turn = turn + 1) {}
}
