/*
 * Running a script on the PEs. A finding abandons every thread where it stands, so whatever a run
 * allocates comes from the host, which takes it back.
 */
#ifndef SIM_SCENARIO_INTERPRETER_H
#define SIM_SCENARIO_INTERPRETER_H

#include "sim/core/loop.h"
#include "sim/scenario/script.h"

enum binding_state {
    BINDING_UNALLOCATED,
    BINDING_LIVE,
    BINDING_FREED
};

/* Where an object is on one PE. */
struct object_binding {
    enum binding_state state;
    int segment; /* NONE if it is private */
    uint64_t address, offset, words;
    uint8_t *private_bytes;
};

struct interpreter {
    struct program program;
    const struct script *script;
    const struct settings *settings;
    /* For the expectations after a run. */
    struct object_binding *last_seen; /* of each object */
    uint8_t **private_memories;       /* of each PE; they last until the next run */
};

/* What the threads of one PE share. */
struct pe_state {
    struct interpreter *interpreter;
    struct table contexts; /* of struct named_context, by number */
    struct object_binding bindings[];
};

enum {
    MAX_WITNESSES = 8
};

/* The names and values that an assertion or a loop's condition looked at. */
struct witnesses {
    struct witness {
        const struct instruction *instruction;
        int64_t index, value;
    } items[MAX_WITNESSES];
    size_t count;
};

/* One thread's state. */
struct frame {
    struct thread *thread; /* NULL while a constant is evaluated */
    const struct script *script;
    struct pe_state *pe;
    int me, npes;
    bool divided_by_zero;        /* in a constant */
    struct witnesses *witnesses; /* or NULL */
    int loop_depth;              /* of `while` */
    uint64_t position;           /* a digest of how far the `for` loops around it have got */
    uint64_t deeds;              /* counts calls, prints and stores */
    const struct statement *body;
    struct frame *sibling; /* in a `parallel` */
    int64_t slots[];
};

/* The script and the settings must be final, and outlive it. */
struct program *interpreter_create(const struct script *script, const struct settings *settings);

/* ---- Expressions (evaluate.c) ---- */

int64_t evaluate(struct frame *frame, const struct expression *expression);
/* False if it divides by zero. */
bool evaluate_constant(const struct script *script, const struct expression *expression, int npes,
                       int64_t *value);
bool comparison_holds(enum comparison comparison, int64_t left, int64_t right);

/* ---- Memory (objects.c) ---- */

/* Words of one object, as a statement names them. They may not exist. */
struct slice {
    size_t object;
    int64_t first, last;
};

void objects_create(struct frame *frame);
/* Records where an allocation put an object. */
void object_bind(struct frame *frame, size_t object, uint64_t address, uint64_t words);
void object_mark_freed(struct frame *frame, size_t object);
const struct object_binding *object_binding(struct frame *frame, size_t object);
/* A finding unless the object is live. */
const struct object_binding *object_live_binding(struct frame *frame, size_t object);

void slice_evaluate(struct frame *frame, const struct reference *reference, struct slice *slice);
/* 0 if the range makes no sense. */
uint64_t slice_bytes(const struct slice *slice);
/* A finding unless the words exist; the second also unless they are symmetric. */
struct buffer slice_buffer(struct frame *frame, const struct slice *slice);
uint64_t slice_symmetric_address(struct frame *frame, const struct slice *slice);

/* ---- Plain loads and stores (access.c) ---- */

int64_t load_word(struct frame *frame, size_t object, int64_t index);
int64_t load_pointed(struct frame *frame, uint64_t address);
void store(struct frame *frame, const struct reference *reference, int64_t value);

/* ---- Statements (interpreter.c, loop.c, calls.c, output.c) ---- */

void run_statements(struct frame *frame, const struct statement *statement);
void run_while(struct frame *frame, const struct statement *statement);
void run_call(struct frame *frame, const struct statement *statement);
void contexts_forget(struct frame *frame);
void run_print(struct frame *frame, const struct statement *statement);
void run_assert(struct frame *frame, const struct statement *statement);

#endif
