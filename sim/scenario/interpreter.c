/* A PE's life from start-up to shut-down, its threads, and the flow of control. */
#include "sim/scenario/interpreter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_BYTES = 256 << 10
};

static size_t frame_bytes(const struct script *script)
{
    return sizeof(struct frame) + script->slots.count * sizeof(int64_t);
}

static struct frame *frame_create(const struct thread *creator, struct pe_state *pe)
{
    const struct interpreter *interpreter = pe->interpreter;
    struct frame *frame = host_alloc(creator->host, frame_bytes(interpreter->script));
    frame->script = interpreter->script;
    frame->pe = pe;
    frame->me = creator->pe;
    frame->npes = interpreter->settings->config.pes;
    return frame;
}

static void run_thread(struct thread *thread)
{
    struct frame *frame = thread->local;
    frame->thread = thread;
    run_statements(frame, frame->body);
}

static void run_parallel(struct frame *frame, const struct statement *statement)
{
    struct thread *parent = frame->thread;
    struct frame *children = NULL;
    struct frame **link = &children;
    for (const struct statement *thread = statement->body; thread; thread = thread->next) {
        struct frame *child = frame_create(parent, frame->pe);
        memcpy(child->slots, frame->slots, frame->script->slots.count * sizeof(int64_t));
        child->body = thread->body;
        child->thread = thread_spawn(parent, run_thread, child);
        *link = child;
        link = &child->sibling;
    }
    while (children) {
        struct frame *child = children;
        thread_join(parent, child->thread);
        children = child->sibling;
        host_free(parent->host, child, frame_bytes(frame->script));
    }
    loop_note_progress(frame->thread);
}

static void run_if(struct frame *frame, const struct statement *statement)
{
    /* A chain of `else if` can be longer than blocks may nest, so it must not recurse. */
    while (evaluate(frame, &statement->value) == 0) {
        statement = statement->otherwise;
        if (!statement || statement->kind != STATEMENT_IF || statement->next) {
            run_statements(frame, statement);
            return;
        }
        frame->thread->site = statement->site;
    }
    run_statements(frame, statement->body);
}

static void run_for(struct frame *frame, const struct statement *statement)
{
    int64_t first = evaluate(frame, &statement->value);
    int64_t last = evaluate(frame, &statement->second);
    uint64_t around = frame->position;
    for (int64_t i = first; i <= last; i++) {
        frame->position = mix_bits(mix_bits(around + (uint64_t)last) + (uint64_t)i);
        frame->slots[statement->local.number] = i;
        run_statements(frame, statement->body);
        frame->thread->site = statement->site;
        thread_count_step(frame->thread);
        if (i == INT64_MAX)
            break;
    }
    frame->position = around;
}

static void run_compute(struct frame *frame, const struct statement *statement)
{
    int64_t duration_ns = evaluate(frame, &statement->value);
    if (duration_ns < 0 || (uint64_t)duration_ns > MAX_TIME_NS)
        host_fail(frame->thread->host, FINDING_BAD_ARGUMENT,
                  "cannot compute for %" PRId64 " ns: a time lies between 0 and 2^62 ns",
                  duration_ns);
    thread_compute(frame->thread, (uint64_t)duration_ns);
}

static void run_observe(struct frame *frame, const struct statement *statement)
{
    for (const struct item *item = statement->items; item; item = item->next)
        thread_observe(frame->thread, item->text, evaluate(frame, &item->value));
    loop_note_progress(frame->thread);
}

static void run_assignment(struct frame *frame, const struct statement *statement)
{
    store(frame, &statement->local, evaluate(frame, &statement->value));
}

void run_statements(struct frame *frame, const struct statement *statement)
{
    static void (*const runners[STATEMENT_PUT])(struct frame *, const struct statement *) = {
        [STATEMENT_ASSIGN] = run_assignment, [STATEMENT_IF] = run_if,
        [STATEMENT_WHILE] = run_while,       [STATEMENT_FOR] = run_for,
        [STATEMENT_PARALLEL] = run_parallel, [STATEMENT_COMPUTE] = run_compute,
        [STATEMENT_ASSERT] = run_assert,     [STATEMENT_PRINT] = run_print,
        [STATEMENT_NOTE] = run_print,        [STATEMENT_OBSERVE] = run_observe,
    };
    for (; statement; statement = statement->next) {
        frame->thread->site = statement->site;
        (statement->kind < STATEMENT_PUT ? runners[statement->kind] : run_call)(frame, statement);
    }
}

static bool block_names(const struct block_of_pes *block, int pe)
{
    for (const struct pe_range *range = block->ranges; range; range = range->next)
        if (range->low <= pe && pe <= range->high)
            return true;
    return !block->ranges;
}

static void run_pe(struct program *program, struct thread *thread)
{
    static const struct call init = {.kind = CALL_INIT, .peer = NONE};
    static const struct call finalize = {.kind = CALL_FINALIZE, .peer = NONE};
    struct interpreter *interpreter = (struct interpreter *)program;
    const struct script *script = interpreter->script;
    size_t pe_bytes =
        sizeof(struct pe_state) + script->objects.count * sizeof(struct object_binding);
    struct pe_state *pe = host_alloc(thread->host, pe_bytes);
    pe->interpreter = interpreter;
    struct frame *frame = frame_create(thread, pe);
    frame->thread = thread;

    runtime_call_begin(thread->runtime, &init);
    runtime_start(thread->runtime, settings_plan_of(interpreter->settings, thread->pe));
    objects_create(frame);
    runtime_exchange_keys(thread->runtime);
    runtime_call_end(thread->runtime, NULL);

    for (size_t i = 0; i < script->blocks.count; i++)
        if (block_names(&script->blocks.items[i], thread->pe))
            run_statements(frame, script->blocks.items[i].body);

    thread->site = 0;
    runtime_call_begin(thread->runtime, &finalize);
    runtime_finalize(thread->runtime);
    runtime_call_end(thread->runtime, NULL);

    contexts_forget(frame);
    host_free(thread->host, frame, frame_bytes(script));
    host_free(thread->host, pe, pe_bytes);
}

static bool begin_run(struct program *program, struct world *world, struct problem *problem)
{
    (void)world;
    (void)problem;
    struct interpreter *interpreter = (struct interpreter *)program;
    memset(interpreter->last_seen, 0,
           interpreter->script->objects.count * sizeof(struct object_binding));
    memset(interpreter->private_memories, 0,
           (size_t)interpreter->settings->config.pes * sizeof(uint8_t *));
    return true;
}

static void destroy(struct program *program)
{
    struct interpreter *interpreter = (struct interpreter *)program;
    free(interpreter->last_seen);
    free(interpreter->private_memories);
    free(interpreter);
}

struct program *interpreter_create(const struct script *script, const struct settings *settings)
{
    struct interpreter *interpreter = alloc_zeroed(1, sizeof *interpreter);
    *interpreter = (struct interpreter){
        .program = {.begin_run = begin_run,
                    .main = run_pe,
                    .destroy = destroy,
                    .stack_bytes = STACK_BYTES},
        .script = script,
        .settings = settings,
        .last_seen = alloc_zeroed(script->objects.count, sizeof(struct object_binding)),
        .private_memories = alloc_zeroed((size_t)settings->config.pes, sizeof(uint8_t *)),
    };
    return &interpreter->program;
}
