/*
 * Besides reading the file, this edits it so that dlopen does no more than map and relocate it:
 * constructors must run on their PE, and pgasim's hooks are bound afterwards.
 */
#include "sim/program/image/image.h"

#include "model/arithmetic.h"
#include "model/table.h"
#include "sim/program/image/processor.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096,
    GUARD_BYTES = 1 << 20
};

static void read_dynamic(struct image *image, const struct elf *elf, const Elf64_Phdr *segment)
{
    Elf64_Dyn *entries = elf_bytes_at(elf, segment->p_offset, segment->p_filesz);
    for (size_t i = 0; entries && i < segment->p_filesz / sizeof *entries; i++) {
        Elf64_Sxword tag = entries[i].d_tag;
        bool is_constructors = tag == DT_INIT_ARRAY || tag == DT_INIT_ARRAYSZ;
        struct image_range *span = is_constructors ? &image->constructors : &image->destructors;
        if (tag == DT_INIT_ARRAY || tag == DT_FINI_ARRAY) {
            span->offset = entries[i].d_un.d_ptr;
        } else if (tag == DT_INIT_ARRAYSZ || tag == DT_FINI_ARRAYSZ) {
            span->size_bytes = entries[i].d_un.d_val;
            entries[i].d_un.d_val = 0;
        }
    }
}

static void trap_empty_loops(struct image *image, const struct elf *elf, const Elf64_Phdr *code)
{
    uint8_t *bytes = elf_bytes_at(elf, code->p_offset, code->p_filesz);
    for (size_t i = 0; bytes && i < image->lines.rows.count; i++) {
        const struct line_row *row = &image->lines.rows.items[i];
        uint64_t at = row->offset - code->p_vaddr;
        if (row->site && at < code->p_filesz &&
            processor_trap_empty_loop(bytes + at, code->p_filesz - at))
            *ARRAY_PUSH(image->empty_loops) = row->offset;
    }
}

static void read_loaded_segment(struct image *image, const struct elf *elf, Elf64_Phdr *segment)
{
    image->loaded_bytes = segment->p_offset + segment->p_filesz;
    if (segment->p_flags & PF_X) {
        image->code = (struct image_range){segment->p_vaddr, segment->p_memsz};
        trap_empty_loops(image, elf, segment);
    }
    if (segment->p_flags & PF_W) {
        image->writable = (struct image_range){segment->p_vaddr, segment->p_memsz};
        image->initialized = (struct image_range){segment->p_vaddr, segment->p_filesz};
        image->guard = (struct image_range){
            round_up(segment->p_vaddr + segment->p_memsz, PAGE_BYTES), GUARD_BYTES};
        segment->p_memsz = image->guard.offset + GUARD_BYTES - segment->p_vaddr;
    }
}

static void read_segments(struct image *image, const struct elf *elf)
{
    Elf64_Phdr *segment;
    for (size_t i = 0; (segment = elf_segment_at(elf, i)); i++) {
        if (segment->p_type == PT_LOAD)
            read_loaded_segment(image, elf, segment);
        else if (segment->p_type == PT_DYNAMIC)
            read_dynamic(image, elf, segment);
        else if (segment->p_type == PT_TLS)
            image->thread_locals = segment;
    }
    /* A const global is symmetric too. */
    const Elf64_Shdr *constants = elf_section_named(elf, ".rodata");
    uint64_t start =
        (constants ? constants->sh_addr : image->writable.offset) / PAGE_BYTES * PAGE_BYTES;
    image->statics = (struct image_range){start, image->guard.offset - start};
}

/* gcc calls a static local "count.3", and clang "main.count" or "main.count.3". */
static char *source_name_of(const char *symbol)
{
    char *name = alloc_string(symbol), *dot = strrchr(name, '.');
    if (dot && dot[1 + strspn(dot + 1, "0123456789")] == '\0') {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    char *last_part = alloc_string(dot ? dot + 1 : name);
    free(name);
    return last_part;
}

static int compare_variables(const void *one, const void *other)
{
    const struct variable *a = one, *b = other;
    return ORDER_THEN(ORDER_OF(a->span.offset, b->span.offset), strcmp(a->name, b->name));
}

static void read_symbols(struct image *image, const struct elf *elf)
{
    struct elf_symbols symbols = elf_symbols_of(elf, SHT_SYMTAB);
    if (symbols.count == 0)
        symbols = elf_symbols_of(elf, SHT_DYNSYM);
    bool in_startup_file = false;
    for (const Elf64_Sym *symbol = symbols.items; symbol && symbol < symbols.items + symbols.count;
         symbol++) {
        const char *name = elf_symbol_name(&symbols, symbol);
        int type = ELF64_ST_TYPE(symbol->st_info);
        if (type == STT_FILE)
            in_startup_file = strcmp(name, "crtstuff.c") == 0;
        else if (type == STT_FUNC && symbol->st_shndx != SHN_UNDEF && strcmp(name, "main") == 0)
            image->main_offset = symbol->st_value;
        else if (type == STT_OBJECT && symbol->st_size > 0 && !string_starts_with(name, "__") &&
                 span_holds(image->statics, symbol->st_value) &&
                 !(in_startup_file && ELF64_ST_BIND(symbol->st_info) == STB_LOCAL))
            *ARRAY_PUSH(image->variables) =
                (struct variable){{symbol->st_value, symbol->st_size}, source_name_of(name), NULL};
    }
    ARRAY_SORT(image->variables, compare_variables);
}

static void read_imports(struct image *image, const struct elf *elf, const Elf64_Shdr *section)
{
    struct elf_symbols symbols = elf_symbols_of(elf, SHT_DYNSYM);
    const Elf64_Rela *relocations = elf_section_bytes(elf, section);
    for (size_t i = 0; relocations && i < section->sh_size / sizeof *relocations; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        if (index == 0 || index >= symbols.count || symbols.items[index].st_shndx != SHN_UNDEF ||
            !span_holds(image->initialized, relocations[i].r_offset))
            continue;
        Elf64_Sym *symbol = &symbols.items[index];
        const char *name = elf_symbol_name(&symbols, symbol);
        int type = ELF64_ST_TYPE(symbol->st_info);
        *ARRAY_PUSH(image->imports) = (struct import){
            relocations[i].r_offset, (uint64_t)relocations[i].r_addend, name, type == STT_FUNC};
        if (image->is_provided(name))
            symbol->st_info = ELF64_ST_INFO(STB_WEAK, type);
    }
}

static int count_writable(const struct elf *elf)
{
    int count = 0;
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = elf_segment_at(elf, i)); i++)
        count += segment->p_type == PT_LOAD && segment->p_flags & PF_W;
    return count;
}

/* The producer lists the compiler's options, of which the last -O counts. */
static bool is_optimized_by(const char *producer)
{
    const char *optimizing = strstr(producer, " -O2");
    return optimizing && !strstr(optimizing, " -O0");
}

static void read_debugging_information(struct image *image, int first_file)
{
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(image->file.bytes, image->file.length);
    Dwarf *dwarf = dwarf_begin_elf(file, DWARF_C_READ, NULL);
    lines_read(&image->lines, dwarf, first_file);
    declarations_read(&image->declarations, dwarf);
    scopes_read(&image->scopes, dwarf);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Attribute attribute;
        const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
        image->is_from_clang |= producer && strstr(producer, "clang");
        image->is_optimized |= producer && is_optimized_by(producer);
    }
    dwarf_end(dwarf);
    elf_end(file);
}

static void give_types(struct image *image)
{
    FOR_EACH (const struct declaration, global, image->declarations.list) {
        const struct variable *variable =
            global->base == BASE_IMAGE ? image_variable_at(image, (uint64_t)global->offset) : NULL;
        if (variable && variable->span.offset == (uint64_t)global->offset)
            image->variables.items[variable - image->variables.items].type = global->type;
    }
}

bool image_read(struct image *image, const char *name, int first_file, struct problem *problem)
{
    struct elf elf = {(uint8_t *)image->file.bytes, image->file.length};
    const Elf64_Shdr *section = elf_section_at(&elf, 0);
    read_debugging_information(image, first_file);
    read_segments(image, &elf);
    if (!section || image->writable.size_bytes == 0 || image->loaded_bytes > elf.size_bytes)
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' is damaged, or not for a 64-bit machine: build it again", name);
    if (count_writable(&elf) > 1)
        return problem_set(
            problem, STATUS_BAD_INPUT,
            "'%s' has its data in several segments, as -mcmodel can make it; pgasim needs one",
            name);
    read_symbols(image, &elf);
    give_types(image);
    for (size_t i = 0; (section = elf_section_at(&elf, i)); i++)
        if (section->sh_type == SHT_RELA)
            read_imports(image, &elf, section);
    return true;
}

/* What is for a debugger holds the folder of the build, and so does the note of its identity. */
uint64_t image_digest(const struct image *image)
{
    const char *file = image->file.bytes;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    uint64_t sum = 0;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        if (section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC &&
            range_inside(section->sh_offset, section->sh_size, 0, image->file.length))
            for (size_t i = 0; i < section->sh_size; i++)
                sum = mix_bits(sum + (uint8_t)file[section->sh_offset + i] + 1);
    return sum;
}
