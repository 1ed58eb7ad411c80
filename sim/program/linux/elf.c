#include "sim/program/image/elf.h"

#include <string.h>

void *elf_bytes_at(const struct elf *elf, uint64_t offset, uint64_t size_bytes)
{
    if (offset > elf->size_bytes || size_bytes > elf->size_bytes - offset)
        return NULL;
    return elf->bytes + offset;
}

static const Elf64_Ehdr *header_of(const struct elf *elf)
{
    const Elf64_Ehdr *header = elf_bytes_at(elf, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || (header->e_phoff | header->e_shoff) % 8 != 0)
        return NULL;
    return header;
}

Elf64_Phdr *elf_segment_at(const struct elf *elf, size_t index)
{
    const Elf64_Ehdr *header = header_of(elf);
    if (!header || index >= header->e_phnum)
        return NULL;
    return elf_bytes_at(elf, header->e_phoff + index * sizeof(Elf64_Phdr), sizeof(Elf64_Phdr));
}

const Elf64_Shdr *elf_section_at(const struct elf *elf, size_t index)
{
    const Elf64_Ehdr *header = header_of(elf);
    if (!header || index >= header->e_shnum)
        return NULL;
    return elf_bytes_at(elf, header->e_shoff + index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr));
}

const Elf64_Shdr *elf_section_named(const struct elf *elf, const char *name)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = elf_section_at(elf, i)); i++) {
        const Elf64_Shdr *names = elf_section_at(elf, header_of(elf)->e_shstrndx);
        if (strcmp(elf_string(elf, names, section->sh_name), name) == 0)
            return section;
    }
    return NULL;
}

void *elf_section_bytes(const struct elf *elf, const Elf64_Shdr *section)
{
    return section ? elf_bytes_at(elf, section->sh_offset, section->sh_size) : NULL;
}

const char *elf_string(const struct elf *elf, const Elf64_Shdr *section, uint64_t offset)
{
    const char *strings = elf_section_bytes(elf, section);
    if (!strings || offset >= section->sh_size || strings[section->sh_size - 1] != '\0')
        return "";
    return strings + offset;
}

struct elf_symbols elf_symbols_of(const struct elf *elf, uint32_t type)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = elf_section_at(elf, i)); i++) {
        Elf64_Sym *items = elf_section_bytes(elf, section);
        if (section->sh_type == type && items)
            return (struct elf_symbols){elf, elf_section_at(elf, section->sh_link), items,
                                        section->sh_size / sizeof *items};
    }
    return (struct elf_symbols){.elf = elf};
}

const char *elf_symbol_name(const struct elf_symbols *symbols, const Elf64_Sym *symbol)
{
    return elf_string(symbols->elf, symbols->names, symbol->st_name);
}
