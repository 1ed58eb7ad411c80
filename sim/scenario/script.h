/*
 * A scenario file once it is parsed. Names have become slots and object numbers, and expressions
 * short postfix programs, so running it looks nothing up. What depends on the number of PEs stays
 * an expression until the settings are final.
 */
#ifndef SIM_SCENARIO_SCRIPT_H
#define SIM_SCENARIO_SCRIPT_H

#include "sim/core/settings_table.h"
#include "sim/scenario/scenario.h"

enum {
    MAX_FILE_BYTES = 4 << 20,
    MAX_NESTING = 200, /* of blocks, and within an expression */
    WORD_BYTES = 8,
    SYMBOL_BUCKETS = 1024
};
#define MAX_OBJECT_WORDS (MAX_SEGMENT_BYTES / WORD_BYTES)

/* A stretch of the file's text. */
struct span {
    uint32_t offset, length;
    int line;
};

/* ---- Expressions ---- */

/* These work on a stack. In order: those that push, change the top, jump, and combine two. */
enum opcode {
    OP_NUMBER,
    OP_VARIABLE,
    OP_ME,
    OP_NPES,

    OP_LOAD,    /* index -> that word of an object */
    OP_ADDRESS, /* index -> its address */
    OP_DEREFERENCE,
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT,
    OP_TRUTH,

    OP_JUMP,        /* skips `operand` instructions */
    OP_JUMP_UNLESS, /* pops, and jumps if that was 0 */
    OP_AND_THEN,    /* jumps if the top is 0, and else pops it */
    OP_OR_ELSE,     /* jumps unless the top is 0, and else pops it */

    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_ADD,
    OP_SUBTRACT,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_XOR,
    OP_OR,
    OP_COMPARE
};

struct instruction {
    enum opcode opcode;
    int64_t operand; /* a number, a slot, an object, a distance or an enum comparison */
};

/* With a length of 0 it was not written, and evaluates to 0. */
struct expression {
    uint32_t first, length; /* in script->code */
    struct span span;
};

/* ---- Names ---- */

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_CONTEXT,
    SYMBOL_OBJECT
};

struct symbol {
    struct symbol *next; /* in its bucket */
    const char *name;
    enum symbol_kind kind;
    size_t number; /* its slot in a thread, or its place in script->objects */
    int line;      /* where it first appears */

    /* The parser's notes. */
    bool visible, holds_time;
    struct creation *creations; /* the latest first */
    size_t read_mark, write_mark;
};

/* Each thread has one of these for every variable and context. */
struct script_slot {
    const char *name;
    size_t reads; /* how many places use its value, but for counting it up: `n += 1` */
};

/* A block that creates a variable or a context. */
struct creation {
    struct creation *earlier;
    size_t block;
};

/* A block uses a variable or a context that only an earlier block can have created. */
struct inheritance {
    const struct symbol *symbol;
    const struct creation *creations;
    size_t block;
    struct span span;
};

enum storage {
    STORAGE_HEAP,
    STORAGE_STATIC,
    STORAGE_PRIVATE,
    STORAGE_MALLOC
};

/* How many words: `[8]`, `[2 * npes]` or `[4MiB]`. */
struct length {
    struct expression expression;
    bool in_bytes;
};

struct object {
    const char *name;
    enum storage storage;
    struct span span;
    struct length length;
    struct expression static_number; /* `in 2` */
    bool moves;                      /* some statement allocates or frees it */

    /* Once the settings are final, for all but STORAGE_MALLOC. */
    uint64_t words;
    uint64_t offset;  /* in its static segment, or in private memory */
    int static_index; /* counts the static segments from 0 */
};

/* ---- Statements ---- */

enum reference_kind {
    REFERENCE_NONE,
    REFERENCE_VARIABLE,
    REFERENCE_WORD,   /* x, or x[first] */
    REFERENCE_RANGE,  /* x[first..last] */
    REFERENCE_POINTER /* *first */
};

struct reference {
    enum reference_kind kind;
    size_t number; /* a slot or an object */
    struct expression first, last;
};

/* One thing that `print` or `note` says. */
struct item {
    struct item *next;
    const char *text; /* NULL if it is a value */
    struct expression value;
};

enum statement_kind {
    STATEMENT_ASSIGN,
    STATEMENT_IF,
    STATEMENT_WHILE,
    STATEMENT_FOR,
    STATEMENT_PARALLEL,
    STATEMENT_THREAD,
    STATEMENT_COMPUTE,
    STATEMENT_ASSERT,
    STATEMENT_PRINT,
    STATEMENT_NOTE,
    STATEMENT_OBSERVE,

    /* Library calls. */
    STATEMENT_PUT,
    STATEMENT_GET,
    STATEMENT_ATOMIC,
    STATEMENT_FENCE,
    STATEMENT_QUIET,
    STATEMENT_BARRIER,
    STATEMENT_SYNC,
    STATEMENT_WAIT,
    STATEMENT_LOCK,
    STATEMENT_UNLOCK,
    STATEMENT_MALLOC,
    STATEMENT_REALLOC,
    STATEMENT_FREE,
    STATEMENT_ACCESSIBLE,
    STATEMENT_PTR,
    STATEMENT_CONTEXT,
    STATEMENT_DESTROY,
    STATEMENT_REGISTER,
    STATEMENT_RELEASE,
    STATEMENT_KIND_COUNT
};

struct statement {
    struct statement *next;
    enum statement_kind kind;
    site_t site;
    enum call_kind call; /* if it is one */
    const char *word;    /* that it starts with */
    const char *detail;  /* which atomic or comparison; what is asserted or observed */

    struct reference target; /* the symmetric operand of a call */
    struct reference local;  /* where a result goes, or a put's source */
    struct expression peer, value;
    struct expression second; /* the end of a `for`, the OLD of `cswap`, an alignment */
    struct length length;
    const struct symbol *context; /* or NULL for the default one */
    enum atomic_operation operation;
    enum comparison comparison;
    bool nonblocking, on_device;
    bool counted; /* a `while` whose end does not depend on memory */

    struct item *items;
    size_t text_bytes; /* enough for all the items */

    struct statement *body, *otherwise;
    /* A `while`: the variables that it changes and that steer it. */
    const size_t *controls;
    size_t control_count;
};

struct pe_range {
    struct pe_range *next;
    struct expression first, last;
    int64_t low, high; /* their values, once the settings are final */
};

struct block_of_pes {
    struct pe_range *ranges; /* NULL for `all` */
    struct statement *body;
};

/* ---- Everything outside the blocks ---- */

struct setting_line {
    struct assignment assignment;
    struct span span;
};

struct link_line {
    struct expression from, to;
    uint64_t latency_ns;
    struct span span;
};

struct fault_line {
    struct fault fault;
    struct expression from, to, pe;
};

struct expect_line {
    struct expectation expectation;
    struct span name; /* of the object */
    struct expression index, pe, value;
};

/* What the top level of a file holds, and each variant too. */
struct section {
    struct variant variant;
    ARRAY(struct setting_line) settings;
    ARRAY(struct link_line) links;
    ARRAY(struct fault_line) faults;
    ARRAY(struct expect_line) expects;
    ARRAY(struct outcome) outcomes;
    uint32_t allowed;

    /* For a C program. A variant that has neither line keeps those of the top level. */
    struct span arguments_span, input_span; /* of length 0 if there is no such line */
    ARRAY(const char *) arguments;
    const char *input; /* the text, or a file's name */
    bool is_input_a_file;
};

struct script {
    char *path, *text; /* the text has no BOM, and its lines end in \n alone */
    ARRAY(void *) allocations;
    struct text warnings; /* whole lines */

    ARRAY(struct section *) sections; /* the top level, then the variants */
    struct symbol *symbols[SYMBOL_BUCKETS];
    ARRAY(struct object) objects;
    ARRAY(struct script_slot) slots;
    ARRAY(struct instruction) code;
    ARRAY(struct block_of_pes) blocks;
    ARRAY(struct inheritance) inheritances;
    uint64_t private_bytes;
    bool has_releases;

    /* `program "file.c" "-DN=4" args "one"` */
    struct span program_span;
    ARRAY(const char *) program_words;

    /* For grading; see key.h. */
    struct span submit_span;
    ARRAY(const char *) submitted;
    uint64_t time_limit_ns, memory_limit_bytes;
};

/* NULL, with a problem, if the text is no scenario. */
struct script *script_parse(const char *path, const char *text, size_t size_bytes,
                            struct problem *problem);

/* ---- script.c ---- */

struct script *script_create(const char *path, const char *text, size_t size_bytes);
void script_free(struct script *script);
/* Zeroed, and freed with the script. */
void *script_alloc(struct script *script, size_t size_bytes);
/* A path in a scenario is relative to the scenario's folder. The result starts with `prefix`. */
const char *script_path_to(struct script *script, const char *prefix, const char *path);
char *script_copy(struct script *script, struct span span);

struct symbol *script_find(const struct script *script, const char *name, size_t length);
struct symbol *script_add_symbol(struct script *script, struct span name, enum symbol_kind kind);
/* Considers each name that is visible. */
void script_suggest(const struct script *script, struct suggestion *suggestion);

/* Records an error as a compiler would show it. Returns false. */
__attribute__((format(printf, 4, 5))) bool script_error(const struct script *script,
                                                        struct span span, struct problem *problem,
                                                        const char *format, ...);
/* Adds to its warnings, in the same form. */
void script_warn(struct script *script, struct span span, const char *message);

#endif
