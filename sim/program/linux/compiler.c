/*
 * Sources are compiled with ThreadSanitizer's instrumentation but linked without its library, so
 * that the hooks in sim/program/watch/ hear of every load, store and basic block. The result is a
 * shared object in which those hooks and the OpenSHMEM routines are still undefined.
 */
#include "sim/program/build/compiler.h"

#include "sim/program/build/bindings.h"
#include "sim/program/build/submission.h"
#include "sim/program/image/elf.h"
#include "traces/platform/folder.h"
#include "traces/platform/process.h"
#include "traces/support/embedded.h"
#include "traces/support/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HEADER_FOLDER "sim/program/include/"

/* -O0 keeps each access where the source has it, and inside its loop. */
static const char plain_flags[] = "-O0";
/* A call must return to its own line, and the image must tell that it is optimized. */
static const char optimizing_flags[] =
    "-O2 -fno-optimize-sibling-calls -ffp-contract=off -grecord-gcc-switches";
static const char gcc_optimizing_flags[] = "-fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf";
static const char compile_flags[] =
    "-U_FORTIFY_SOURCE -gdwarf-5 -gz=none -fPIC -fcommon -fasynchronous-unwind-tables "
    "-fstack-clash-protection -fsanitize=thread";
static const char gcc_flags[] =
#ifdef __aarch64__
    "-mtls-dialect=trad " /* thread-local variables must go through __tls_get_addr, which we bind */
#endif
    "-fsanitize-coverage=trace-pc --param=tsan-distinguish-volatile=1 -Wno-tsan";
/* AddressSanitizer's calls, with none of its checks, fill the gaps: see watch/sanitizers.c. */
static const char clang_flags[] =
    "-fsanitize-coverage=bb,trace-pc,no-prune -Qunused-arguments -Wno-atomic-alignment "
    "-mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write "
    "-Xclang -fsanitize=kernel-address -mllvm -asan-instrumentation-with-call-threshold=0 "
    "-mllvm -asan-stack=0 -mllvm -asan-globals=0 -mllvm -asan-opt=0 "
    "-mllvm -asan-instrument-atomics=0";
/* -Bsymbolic keeps the program's names apart from pgasim's; the loader rewrites its GOT. */
static const char link_flags[] = "-shared -Wl,-Bsymbolic,-z,norelro,-z,now -pthread -lm";

struct build {
    const struct command_line *line;
    struct problem *problem;
    const char *compiler;            /* its command, which may have several words */
    long gcc_version, clang_version; /* the major one, or 0 */
    bool is_for_x86_64;
    char *folder;
    struct text input;     /* the source named "-" */
    ARRAY(char *) command; /* the next one to run */
};

/* ---- Commands ---- */

__attribute__((format(printf, 2, 3))) static void add(struct build *build, const char *format, ...)
{
    struct text word = {0};
    WITH_ARGUMENTS(format, text_vformat(&word, format, arguments));
    *ARRAY_PUSH(build->command) = alloc_checked(word.bytes);
}

static void add_words(struct build *build, const char *words)
{
    while (*(words += strspn(words, " \t"))) {
        int length = (int)strcspn(words, " \t");
        add(build, "%.*s", length, words);
        words += length;
    }
}

/* Runs the command, and starts the next. If it fails, the problem says that `what` did. */
static bool run(struct build *build, struct process process, const char *what)
{
    *ARRAY_PUSH(build->command) = NULL;
    process.arguments = (const char *const *)build->command.items;
    process.if_missing = "C programs need gcc or clang; PGASIM_CC names the one to use";
    if (build->line->request)
        process.errors = build->line->request->messages;
    bool started = process_run(&process, build->problem);
    while (build->command.count > 0)
        free(build->command.items[--build->command.count]);
    add_words(build, build->compiler);
    return started && (process.exit_status == 0 ||
                       problem_set(build->problem, STATUS_BAD_INPUT, "%s failed", what));
}

/* Inside a Makefile, CC is likely to be pgasim itself or another OpenSHMEM wrapper. */
static const char *choose_compiler(void)
{
    const char *own = getenv("PGASIM_CC"), *usual = getenv("CC");
    if (own && own[strspn(own, " \t")])
        return own;
    bool usable = usual && usual[strspn(usual, " \t")] && !strstr(usual, "pgasim") &&
                  !strstr(usual, "oshcc") && !strstr(usual, "mpicc");
    return usable ? usual : "cc";
}

/* 0 if the compiler does not define that macro. */
static long value_of(const struct text *definitions, const char *macro)
{
    const char *found = strstr(text_string(definitions), macro);
    return found ? strtol(found + strlen(macro), NULL, 10) : 0;
}

static bool identify_compiler(struct build *build)
{
    struct text definitions = {0};
    add_words(build, build->compiler);
    add_words(build, "-dM -E -xc /dev/null");
    bool answered = run(build, (struct process){.output = &definitions}, "trying the compiler");
    build->clang_version = value_of(&definitions, " __clang_major__ ");
    build->gcc_version = build->clang_version ? 0 : value_of(&definitions, " __GNUC__ ");
    build->is_for_x86_64 = value_of(&definitions, " __x86_64__ ");
    text_free(&definitions);
    return answered;
}

/* ---- The temporary folder ---- */

static bool write_header(struct build *build, const struct embedded_file *header)
{
    char *path = string_format("%s/%s", build->folder, header->path + strlen(HEADER_FOLDER));
    char *slash = strrchr(path, '/');
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
    FILE *file = fopen(path, "we");
    bool written = file && fputs(header->text, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        written = problem_set(build->problem, STATUS_ENVIRONMENT, "cannot write '%s': %s", path,
                              strerror(errno));
    free(path);
    return written;
}

static bool make_folder(struct build *build)
{
    build->folder = folder_make_temporary(NULL, build->problem);
    if (!build->folder)
        return false;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (string_starts_with(file->path, HEADER_FOLDER) && !write_header(build, file))
            return false;
    return true;
}

/* ---- Compiling ---- */

static void add_input(struct build *build, const struct command_word *input)
{
    add(build, "-x%s", input->language ? input->language : "none");
    add(build, "%s", input->text);
}

/* The assembler reads the file of macros before its input, which must then be a file too. */
static void add_leases(struct build *build)
{
    for (size_t i = 0; i < build->line->words.count; i++) {
        const char *word = build->line->words.items[i].text;
        if (strcmp(word, "-pipe") == 0 || string_starts_with(word, "-masm"))
            return;
    }
    add(build, "-Xassembler");
    add(build, "%s/pgasim/leases.s", build->folder);
}

static void add_instrumentation(struct build *build)
{
    add_words(build, build->line->optimizes ? optimizing_flags : plain_flags);
    if (build->line->optimizes && !build->clang_version)
        add_words(build, gcc_optimizing_flags);
    if (build->line->optimizes && build->gcc_version && build->is_for_x86_64)
        add_leases(build);
    add_words(build, compile_flags);
    add_words(build, build->clang_version ? clang_flags : gcc_flags);
    /* gcc does not instrument the compare-and-swap of an `omp atomic`, so it must be a call. */
    if (build->line->uses_openmp)
        add_words(build, "-fopenmp -foffload=disable -fno-inline-atomics");
    /* The compiler must call the string functions that we watch, and not expand them in place. */
    for (const struct binding *function = string_bindings; function->name; function++)
        add(build, "-fno-builtin-%s", function->name);
    /* An uninitialized local would hold what the simulator left there, which varies by run. */
    if (build->gcc_version >= 12 || build->clang_version >= 16)
        add(build, "-ftrivial-auto-var-init=zero");
}

/* Compiles `only`, or with NULL does whatever the line says to all of its inputs. */
static bool compile(struct build *build, const struct command_word *only)
{
    const struct command_line *line = build->line;
    struct process process = {0};
    add(build, "-isystem%s", build->folder);
    if (only && line->request &&
        (size_t)(only - line->words.items) < line->request->handed_in_count)
        add(build, "-iquote%s/" SUBMISSION_HEADERS, build->folder);
    FOR_EACH (const struct command_word, word, line->words) {
        if (word->role == WORD_OPTION) {
            add(build, "%s", word->text);
        } else if (!only || word == only) {
            add_input(build, word);
            if (strcmp(word->text, "-") == 0)
                process = (struct process){.input = build->input.bytes,
                                           .input_bytes = build->input.length};
        }
    }
    add_instrumentation(build);
    if (only) {
        add(build, "-c");
        add(build, "-o%s/%td.o", build->folder, only - line->words.items);
    } else if (line->output) {
        add(build, "-o%s", line->output);
    }
    return run(build, process, "compiling");
}

/* ---- Linking ---- */

static void add_link_words(struct build *build, const char *output_name)
{
    for (size_t i = 0; i < build->line->words.count; i++) {
        const struct command_word *word = &build->line->words.items[i];
        if (word->role == WORD_SOURCE)
            add(build, "%s/%zu.o", build->folder, i);
        else
            add(build, "%s", word->text);
    }
    add_words(build, link_flags);
    if (build->clang_version)
        add(build, "-Qunused-arguments");
    add(build, "-o%s/%s", build->folder, output_name);
}

/*
 * A shared object may leave anything undefined. If this one wants a name that neither pgasim nor a
 * versioned library has, the linker is asked again, strictly, with pgasim's names filled in.
 */
static bool check_undefined(struct build *build, const struct text *object)
{
    struct elf elf = {(uint8_t *)object->bytes, object->length};
    struct elf_symbols symbols = elf_symbols_of(&elf, SHT_DYNSYM);
    const Elf64_Half *versions = elf_section_bytes(&elf, elf_section_named(&elf, ".gnu.version"));
    size_t plain_length = build->command.count;
    bool doubtful = false;
    for (size_t i = 1; i < symbols.count; i++) {
        const Elf64_Sym *symbol = &symbols.items[i];
        const char *name = elf_symbol_name(&symbols, symbol);
        if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_WEAK ||
            (versions && versions[i] > VER_NDX_GLOBAL))
            continue;
        if ((build->line->is_provided ? build->line->is_provided : binding_exists)(name))
            add(build, "-Wl,--defsym=%s=_init", name);
        else if (binding_openmp_feature(name))
            return problem_set(build->problem, STATUS_BAD_INPUT,
                               "%s: pgasim does not support OpenMP's %s", name,
                               binding_openmp_feature(name));
        else
            doubtful = true;
    }
    if (!doubtful) {
        while (build->command.count > plain_length)
            free(build->command.items[--build->command.count]);
        return true;
    }
    add_link_words(build, "strict.so");
    add(build, "-Wl,-z,defs");
    return run(build, (struct process){0}, "linking");
}

static bool compile_and_link(struct build *build, struct text *object)
{
    const struct program_request *request = build->line->request;
    bool is_graded = request && request->handed_in_count > 0;
    if (is_graded && !submission_prepare(request, build->folder, build->problem))
        return false;
    FOR_EACH (const struct command_word, word, build->line->words)
        if (word->role == WORD_SOURCE && !compile(build, word))
            return false;
    if (is_graded && !submission_check_objects(request, build->folder, build->problem))
        return false;
    add_link_words(build, "program.so");
    char *path = string_format("%s/program.so", build->folder);
    bool linked = run(build, (struct process){0}, "linking") &&
                  file_read(path, MAX_PROGRAM_BYTES, object, build->problem) &&
                  check_undefined(build, object) &&
                  (!is_graded || submission_check_sources(request, object, build->problem));
    free(path);
    return linked;
}

/* A question such as --version, or no words at all. */
static bool pass_through(struct build *build)
{
    for (size_t i = 0; i < build->line->words.count; i++)
        add(build, "%s", build->line->words.items[i].text);
    return run(build, (struct process){0}, "the compiler");
}

static void read_input(struct build *build)
{
    char block[4096];
    FOR_EACH (const struct command_word, word, build->line->words) {
        bool is_stdin = word->role != WORD_OPTION && strcmp(word->text, "-") == 0;
        for (size_t length; is_stdin && (length = fread(block, 1, sizeof block, stdin)) > 0;)
            text_add_bytes(&build->input, block, length);
    }
}

bool compiler_run(const struct command_line *line, struct text *object, struct problem *problem)
{
    struct build build = {.line = line, .problem = problem, .compiler = choose_compiler()};
    bool done = identify_compiler(&build);
    if (done && line->uses_openmp && build.clang_version)
        done = problem_set(
            problem, STATUS_BAD_INPUT,
            "-fopenmp: pgasim models gcc's OpenMP runtime, and not clang's; set PGASIM_CC=gcc");
    read_input(&build);
    process_hold_signals(); /* until the folder is gone */
    if (done && line->input_count == 0)
        done = pass_through(&build);
    else if (done)
        done = make_folder(&build) &&
               (line->stops_early ? compile(&build, NULL) : compile_and_link(&build, object));

    folder_remove(build.folder);
    process_release_signals();
    text_free(&build.input);
    ARRAY_FREE_WITH(build.command, free);
    return done;
}
