#include "sim/program/build/submission.h"

#include "model/arithmetic.h"
#include "sim/program/build/bindings.h"
#include "sim/program/image/elf.h"
#include "traces/support/alloc.h"
#include "traces/support/file.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_HANDED_IN_BYTES ((size_t)16 << 20)

/* Shell patterns. */
/* clang-format off */
static const char *const forbidden_calls[] = {
    "system", "popen", "wordexp", "fork", "_Fork", "vfork", "clone", "daemon", "exec[lv]", "exec[lv][ep]*", "fexecve",
    "posix_spawn*", "kill", "killpg", "tgkill", "sigqueue", "ptrace", "prctl", "setsid", "setpgid", "setrlimit*", "prlimit*",
    "syscall", "dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "mprotect", "process_vm_*", "socket",
    "openat*", "creat", "creat64", "__open*", "_IO_fopen", "opendir", "scandir*", "glob", "glob64", "ftw*", "nftw*", "fts_*",
    "link", "linkat", "symlink*", "renameat*", "unlinkat", "chmod", "fchmod*", NULL};
static const char *const hooks[] = {"__tsan_*", "__asan_*", "__sanitizer_*", NULL};
/* These put a file's bytes in a program, or hide its accesses, and leave no other mark. */
static const char *const forbidden_words[] = {".incbin", "#embed", "no_sanitize", "disable_sanitizer", NULL};
/* clang-format on */

/* ---- The text ---- */

static bool read_handed_in(const char *path, struct text *content, struct problem *problem)
{
    text_clear(content);
    if (!file_read(path, MAX_HANDED_IN_BYTES, content, problem))
        return false;
    if (memchr(text_string(content), '\0', content->length))
        return problem_set(problem, STATUS_BAD_INPUT,
                           "'%s' is binary or UTF-16; save a C file as UTF-8 text", path);
    for (const char *const *word = forbidden_words; *word; word++)
        if (strstr(text_string(content), *word))
            return problem_set(problem, STATUS_BAD_INPUT,
                               "'%s' uses %s, which a submission may not", path, *word);
    return true;
}

bool submission_prepare(const struct program_request *request, const char *folder,
                        struct problem *problem)
{
    struct text path = {0}, content = {0};
    text_format(&path, "%s/" SUBMISSION_HEADERS, folder);
    mkdir(path.bytes, 0700);
    for (size_t i = 0; i < request->handed_in_count; i++)
        read_handed_in(request->files[i], &content, problem);
    for (size_t i = 0; i < request->header_count; i++) {
        text_clear(&path);
        text_format(&path, "%s/" SUBMISSION_HEADERS "/%s", folder, request->headers[i].name);
        if (!path_exists(path.bytes) && read_handed_in(request->headers[i].path, &content, problem))
            file_write(path.bytes, text_string(&content), content.length, problem);
    }
    text_free(&path);
    text_free(&content);
    return problem->status == STATUS_OK;
}

/* ---- Names ---- */

struct object_file {
    struct text bytes;
    struct elf elf;
    struct elf_symbols symbols;
};

/* A key's file that is no source has no such object, and so no symbols. */
static void object_read(struct object_file *object, const char *folder, size_t number)
{
    char *path = string_format("%s/%zu.o", folder, number);
    file_read(path, MAX_PROGRAM_BYTES, &object->bytes, &(struct problem){0});
    object->elf = (struct elf){(uint8_t *)object->bytes.bytes, object->bytes.length};
    object->symbols = elf_symbols_of(&object->elf, SHT_SYMTAB);
    free(path);
}

static bool any_has(const struct object_file *objects, size_t count, const char *name,
                    bool is_defined)
{
    for (const struct object_file *object = objects; object < objects + count; object++)
        for (size_t i = 1; i < object->symbols.count; i++) {
            const Elf64_Sym *symbol = &object->symbols.items[i];
            if (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
                (symbol->st_shndx != SHN_UNDEF) == is_defined &&
                strcmp(elf_symbol_name(&object->symbols, symbol), name) == 0)
                return true;
        }
    return false;
}

/* The student's objects, and then the key's. */
struct object_set {
    const struct program_request *request;
    const struct object_file *objects, *keys;
    size_t key_count;
    bool has_driver;
};

/* What is wrong with a name that a student's object uses or defines, or NULL. */
static const char *fault_of(const struct object_set *set, const char *name, bool is_defined)
{
    if (set->has_driver && strcmp(name, "main") == 0)
        return is_defined ? "but the key's driver brings its own; remove it"
                          : "which is the driver's";
    if (!is_defined)
        return string_matches_any(name, forbidden_calls) &&
                       !any_has(set->objects, set->request->file_count, name, true)
                   ? "which a submission may not"
                   : NULL;
    if (string_matches_any(name, hooks))
        return "which belongs to pgasim";
    return (binding_exists(name) || dlsym(RTLD_DEFAULT, name)) &&
                   any_has(set->keys, set->key_count, name, false)
               ? "which the key's code takes from the library; rename it"
               : NULL;
}

/* The compiler gives every object some of its own. */
static uint64_t constructor_bytes(const struct object_file *object)
{
    uint64_t size_bytes = 0;
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = elf_section_at(&object->elf, i)); i++)
        size_bytes += section->sh_type == SHT_INIT_ARRAY ? section->sh_size : 0;
    return size_bytes;
}

static void check_object(const struct object_set *set, size_t number, struct problem *problem)
{
    const struct object_file *object = &set->objects[number];
    const char *path = set->request->files[number];
    for (size_t i = 1; i < object->symbols.count; i++) {
        const Elf64_Sym *symbol = &object->symbols.items[i];
        const char *name = elf_symbol_name(&object->symbols, symbol);
        bool is_defined = symbol->st_shndx != SHN_UNDEF;
        const char *fault =
            ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ? NULL : fault_of(set, name, is_defined);
        if (fault)
            problem_set(problem, STATUS_BAD_INPUT, "'%s' %s %s, %s", path,
                        is_defined ? "defines" : "calls", name, fault);
    }
    uint64_t usual_bytes = 0;
    for (size_t i = 0; i < set->key_count; i++)
        usual_bytes = larger(usual_bytes, constructor_bytes(&set->keys[i]));
    if (set->has_driver && constructor_bytes(object) > usual_bytes)
        problem_set(problem, STATUS_BAD_INPUT,
                    "'%s' has a constructor, but nothing may run before the key's driver", path);
}

bool submission_check_objects(const struct program_request *request, const char *folder,
                              struct problem *problem)
{
    struct object_file *objects = alloc_zeroed(request->file_count, sizeof *objects);
    for (size_t i = 0; i < request->file_count; i++)
        object_read(&objects[i], folder, i);
    struct object_set set = {request, objects, objects + request->handed_in_count,
                             request->file_count - request->handed_in_count, false};
    set.has_driver = any_has(set.keys, set.key_count, "main", true);
    for (size_t i = 0; i < request->handed_in_count; i++)
        check_object(&set, i, problem);
    for (size_t i = 0; i < request->file_count; i++)
        text_free(&objects[i].bytes);
    free(objects);
    return problem->status == STATUS_OK;
}

/* ---- What was included ---- */

static bool is_handed_in(const struct program_request *request, const char *path)
{
    return path_is_among(path, request->files, request->handed_in_count);
}

/* The debugging information names each file that gave code or data, even through #line. */
static void check_unit(const struct program_request *request, Dwarf_Die *unit,
                       struct problem *problem)
{
    Dwarf_Files *files;
    size_t count;
    const char *name = dwarf_diename(unit);
    if (!name || !is_handed_in(request, name) || dwarf_getsrcfiles(unit, &files, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *path = dwarf_filesrc(files, i, NULL, NULL);
        if ((path_has_ending(path, ".c") || path_has_ending(path, ".scn")) &&
            !is_handed_in(request, path))
            problem_set(problem, STATUS_BAD_INPUT,
                        "'%s' takes in '%s', but a submission may include only headers", name,
                        path_name(path));
    }
}

bool submission_check_sources(const struct program_request *request, struct text *linked,
                              struct problem *problem)
{
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(linked->bytes, linked->length);
    Dwarf *dwarf = dwarf_begin_elf(file, DWARF_C_READ, NULL);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        check_unit(request, &unit, problem);
    dwarf_end(dwarf);
    elf_end(file);
    return problem->status == STATUS_OK;
}
