#include "trial/object.h"

#include <elf.h>
#include <string.h>

static bool read_at(const struct buffer *bytes, uint64_t offset, void *to, size_t size)
{
    if (offset > bytes->length || size > bytes->length - offset)
        return false;
    memcpy(to, bytes->data + offset, size);
    return true;
}

static bool read_section(const struct buffer *bytes, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section)
{
    return read_at(bytes, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

/* The buffer's own NUL ends a name that the table does not. */
static const char *name_at(const struct buffer *bytes, const Elf64_Shdr *table, uint32_t offset)
{
    uint64_t start = table->sh_offset + offset;
    return start < bytes->length ? bytes->data + start : "";
}

static void add_symbol(struct arena *arena, const Elf64_Sym *symbol, const char *name,
                       struct object *object)
{
    int binding = ELF64_ST_BIND(symbol->st_info);
    bool merged =
        binding != STB_GLOBAL && (text_starts(name, "_Z") || text_starts(name, "DW.ref."));
    object->starters += ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    if (binding == STB_LOCAL)
        return;
    if (symbol->st_shndx == SHN_UNDEF)
        strings_add(arena, &object->undefined, text_printable(arena, name));
    else if (!merged && !text_starts(name, ".gomp_critical_user_"))
        strings_add(arena, &object->exported, text_printable(arena, name));
}

static bool read_symbols(struct arena *arena, const struct buffer *bytes, const Elf64_Shdr *table,
                         const Elf64_Shdr *names, struct object *object)
{
    Elf64_Sym symbol;
    for (uint64_t at = 0; at + sizeof symbol <= table->sh_size; at += sizeof symbol) {
        if (!read_at(bytes, table->sh_offset + at, &symbol, sizeof symbol))
            return false;
        add_symbol(arena, &symbol, name_at(bytes, names, symbol.st_name), object);
    }
    return true;
}

static bool holds_starters(const char *name)
{
    static const char *const kinds[] = {".init", ".fini", ".preinit", ".ctors", ".dtors"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_starts(name, kinds[i]))
            return true;
    return false;
}

bool object_read(struct arena *arena, const struct buffer *bytes, struct object *object)
{
    *object = (struct object){0};
    Elf64_Ehdr header;
    Elf64_Shdr section_names, section, symbol_names;
    if (!read_at(bytes, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shnum == 0 || !read_section(bytes, &header, header.e_shstrndx, &section_names))
        return false;

    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!read_section(bytes, &header, i, &section))
            return false;
        const char *name = name_at(bytes, &section_names, section.sh_name);
        if (holds_starters(name))
            object->starters += (section.sh_size + sizeof(void *) - 1) / sizeof(void *);
        if ((section.sh_flags & (SHF_WRITE | SHF_TLS)) == SHF_WRITE &&
            !text_starts(name, ".data.rel.ro"))
            object->variable_bytes += section.sh_size;
        if (section.sh_type == SHT_SYMTAB &&
            (!read_section(bytes, &header, section.sh_link, &symbol_names) ||
             !read_symbols(arena, bytes, &section, &symbol_names, object)))
            return false;
    }
    return true;
}
