/*
 * The statements that are library calls. As in C, the arguments are evaluated before the call and
 * checked inside it, so a bad one is found against a call that the trace shows.
 */
#include "model/mkey/cache.h"
#include "sim/scenario/interpreter.h"

#include <inttypes.h>
#include <string.h>

/* A statement with its arguments evaluated. */
struct invocation {
    struct frame *frame;
    struct runtime *runtime;
    const struct statement *statement;
    struct slice target, local;
    int64_t peer, value, second;
    struct context *context;
    bool has_result; /* for the trace, and for the statement's variable */
    int64_t result;
};

struct named_context {
    struct context *context;
    int users; /* threads that are inside a call on it */
};

static void give(struct invocation *call, int64_t result)
{
    call->has_result = true;
    call->result = result;
}

static bool is_memory(const struct reference *reference)
{
    return reference->kind == REFERENCE_WORD || reference->kind == REFERENCE_RANGE;
}

static inline void describe_transfer(struct invocation *call, struct transfer *transfer)
{
    struct frame *frame = call->frame;
    rma_check_peer(call->runtime, call->peer);
    transfer->context = call->context;
    transfer->peer = (int)call->peer;
    transfer->address = slice_symmetric_address(frame, &call->target);
    transfer->size_bytes = slice_bytes(&call->target);
    transfer->local = (struct buffer){&call->result, 0};
    uint64_t local_bytes = WORD_BYTES;
    if (is_memory(&call->statement->local)) {
        transfer->local = slice_buffer(frame, &call->local);
        transfer->nonblocking = call->statement->nonblocking;
        local_bytes = slice_bytes(&call->local);
    }
    if (local_bytes != transfer->size_bytes)
        host_fail(
            frame->thread->host, FINDING_BAD_ARGUMENT,
            "the two sides of this %s differ in length: %" PRIu64 " and %" PRIu64 " words",
            call->statement->word,
            (transfer->kind == TRANSFER_PUT ? transfer->size_bytes : local_bytes) / WORD_BYTES,
            (transfer->kind == TRANSFER_PUT ? local_bytes : transfer->size_bytes) / WORD_BYTES);
}

static void give_first_word(struct invocation *call, const struct transfer *transfer)
{
    int64_t word;
    if (transfer->size_bytes > 0) {
        memcpy(&word, transfer->local.bytes, WORD_BYTES);
        give(call, word);
    }
}

static inline void make_transfer(struct invocation *call, struct transfer *transfer)
{
    struct thread *thread = call->frame->thread;
    rma_transfer(call->runtime, transfer);
    if (call->frame->loop_depth == 0)
        return;
    loop_note_transfer(thread, transfer);
    if (transfer->kind != TRANSFER_PUT && transfer->local.address)
        loop_note_store(thread, transfer->local.address, transfer->local.bytes,
                        transfer->size_bytes);
}

static void call_put(struct invocation *call)
{
    call->result = call->value;
    struct transfer transfer = {.kind = TRANSFER_PUT};
    describe_transfer(call, &transfer);
    make_transfer(call, &transfer);
    give_first_word(call, &transfer);
}

static void call_get(struct invocation *call)
{
    struct transfer transfer = {.kind = TRANSFER_GET};
    describe_transfer(call, &transfer);
    make_transfer(call, &transfer);
    if (!transfer.nonblocking)
        give_first_word(call, &transfer);
}

static void call_atomic(struct invocation *call)
{
    struct transfer transfer = {.kind = TRANSFER_ATOMIC};
    describe_transfer(call, &transfer);
    transfer.atomic = (struct atomic){call->statement->operation, NULL, (uint64_t)call->value,
                                      (uint64_t)call->second};
    bool fetches = call->statement->local.kind != REFERENCE_NONE;
    if (!fetches)
        transfer.local.bytes = NULL;
    make_transfer(call, &transfer);
    if (fetches)
        give_first_word(call, &transfer);
    else
        give(call, call->value);
}

static void call_fence(struct invocation *call)
{
    context_fence(call->runtime, call->context);
}

static void call_quiet(struct invocation *call)
{
    context_quiet(call->runtime, call->context);
}

static void call_barrier(struct invocation *call)
{
    struct signature signature = {.name = call->statement->word, .root = NONE};
    (call->statement->kind == STATEMENT_SYNC ? collective_sync : collective_barrier)(
        call->runtime, group_world(call->runtime), signature);
}

static void call_wait(struct invocation *call)
{
    struct wait_test test = {slice_symmetric_address(call->frame, &call->target),
                             WORD_BYTES,
                             true,
                             call->statement->comparison,
                             (uint64_t)call->value,
                             .only_waits = true};
    uint64_t seen = wait_until(call->runtime, &test);
    give(call, (int64_t)seen);
    if (call->frame->loop_depth > 0)
        loop_note_read(call->frame->thread,
                       &(struct polled){call->runtime->me, test.address, WORD_BYTES, seen, NULL},
                       true);
}

static void call_lock(struct invocation *call)
{
    lock_acquire(call->runtime, slice_symmetric_address(call->frame, &call->target));
}

static void call_unlock(struct invocation *call)
{
    lock_release(call->runtime, slice_symmetric_address(call->frame, &call->target));
}

static const char *target_name(const struct invocation *call)
{
    return call->frame->script->objects.items[call->target.object].name;
}

/* A length that no heap could hold stays one, without overflowing. */
static uint64_t length_bytes(const struct length *length, int64_t value)
{
    uint64_t most = (uint64_t)1 << 59;
    uint64_t count = value < 0 ? 0 : (uint64_t)value < most ? (uint64_t)value : most;
    return length->in_bytes ? (count + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES
                            : count * WORD_BYTES;
}

static const struct object_binding *binding_to_free(struct invocation *call)
{
    const struct object_binding *binding = object_binding(call->frame, call->target.object);
    enum storage storage = call->frame->script->objects.items[call->target.object].storage;
    const char *reason = storage == STORAGE_STATIC         ? "it is static, not on the heap"
                         : storage == STORAGE_PRIVATE      ? "it is private, not on the heap"
                         : binding->state == BINDING_FREED ? "it was already freed"
                         : binding->state != BINDING_LIVE  ? "it was never allocated"
                                                           : NULL;
    if (reason)
        host_fail(call->runtime->host, FINDING_BAD_FREE, "cannot %s '%s': %s",
                  call->statement->word, target_name(call), reason);
    return binding;
}

static void call_allocate(struct invocation *call)
{
    const struct statement *statement = call->statement;
    struct allocation allocation = {
        length_bytes(&statement->length, call->value), (uint64_t)call->second,
        statement->on_device ? HEAP_DEVICE : HEAP_USER, true, .name = target_name(call)};
    if (call->value < 0)
        host_fail(call->runtime->host, FINDING_BAD_ARGUMENT, "'%s' cannot have %" PRId64 " words",
                  allocation.name, call->value);
    if (statement->second.length > 0 &&
        (call->second < WORD_BYTES || (call->second & (call->second - 1)) != 0))
        host_fail(call->runtime->host, FINDING_BAD_ARGUMENT,
                  "an alignment is a power of two, of at least 8 bytes; %" PRId64 " is not",
                  call->second);
    uint64_t old = statement->kind == STATEMENT_REALLOC ? binding_to_free(call)->address : 0;
    uint64_t address = 0;
    if (old == 0)
        address = symmetric_allocate(call->runtime, &allocation);
    else if (allocation.size_bytes > 0)
        address = symmetric_reallocate(call->runtime, old, &allocation);
    else
        symmetric_free(call->runtime, old);
    if (address == 0 && allocation.size_bytes > 0)
        memheap_fail_exhausted(call->runtime, &allocation);
    object_bind(call->frame, call->target.object, address, allocation.size_bytes / WORD_BYTES);
}

static void call_free(struct invocation *call)
{
    /* An object of no words has a null address, and freeing that does nothing. */
    uint64_t address = binding_to_free(call)->address;
    if (address != 0)
        symmetric_free(call->runtime, address);
    object_mark_freed(call->frame, call->target.object);
}

/* These two are questions, to which a private object is just a no. */
static void call_accessible(struct invocation *call)
{
    uint64_t address = slice_buffer(call->frame, &call->target).address;
    bool exists = call->peer >= 0 && call->peer < call->frame->npes;
    give(call, exists && rma_accessible(call->runtime, (int)call->peer, address));
}

static void call_ptr(struct invocation *call)
{
    rma_check_peer(call->runtime, call->peer);
    uint64_t address = slice_buffer(call->frame, &call->target).address;
    give(call, (int64_t)rma_pointer(call->runtime, (int)call->peer, address));
}

/* These act on the whole segment that the object lies in. */
static void call_registration(struct invocation *call)
{
    uint64_t address = slice_symmetric_address(call->frame, &call->target);
    memheap_check_range(call->runtime, address, WORD_BYTES);
    (call->statement->kind == STATEMENT_RELEASE ? keys_release : keys_register_again)(
        call->runtime, memheap_find_segment(&call->runtime->memheap, address));
}

static void call_context(struct invocation *call)
{
    struct context *context = context_create(call->runtime, 0);
    struct named_context *named = table_obtain(call->runtime->host, &call->frame->pe->contexts,
                                               (uint64_t)context->number, sizeof *named);
    named->context = context;
    call->frame->slots[call->statement->context->number] = context->number;
}

static struct named_context *find_context(struct invocation *call, enum touch touch)
{
    const struct symbol *symbol = call->statement->context;
    uint64_t number = (uint64_t)call->frame->slots[symbol->number];
    host_touch(call->runtime->host, STATE_NAME(STATE_PROGRAM, 0), touch);
    struct named_context *named = table_find(&call->frame->pe->contexts, number);
    if (!named)
        host_fail(call->runtime->host, FINDING_BAD_ARGUMENT, "context '%s' %s", symbol->name,
                  number == 0 ? "was never created" : "has been destroyed");
    return named;
}

static void call_destroy(struct invocation *call)
{
    struct named_context *named = find_context(call, TOUCH_WRITE);
    struct context *context = named->context;
    if (named->users > 0)
        host_fail(call->runtime->host, FINDING_BAD_ARGUMENT,
                  "context '%s' is destroyed while another thread is using it",
                  call->statement->context->name);
    table_remove(&call->frame->pe->contexts, (uint64_t)context->number);
    host_free(call->runtime->host, named, sizeof *named);
    context_destroy(call->runtime, context);
}

void contexts_forget(struct frame *frame)
{
    table_clear(frame->thread->host, &frame->pe->contexts, sizeof(struct named_context));
}

enum trait {
    LOCKS = 1,
    MOVES_DATA = 2,
    USES_CONTEXT = 4,
    RETURNS_VALUE = 8 /* which a plain store then puts into its result */
};

static const struct {
    void (*run)(struct invocation *call);
    unsigned traits;
} calls[STATEMENT_KIND_COUNT] = {
    [STATEMENT_PUT] = {call_put, MOVES_DATA | USES_CONTEXT},
    [STATEMENT_GET] = {call_get, MOVES_DATA | USES_CONTEXT},
    [STATEMENT_ATOMIC] = {call_atomic, MOVES_DATA | USES_CONTEXT},
    [STATEMENT_FENCE] = {call_fence, USES_CONTEXT},
    [STATEMENT_QUIET] = {call_quiet, USES_CONTEXT},
    [STATEMENT_BARRIER] = {call_barrier, 0},
    [STATEMENT_SYNC] = {call_barrier, 0},
    [STATEMENT_WAIT] = {call_wait, 0},
    [STATEMENT_LOCK] = {call_lock, LOCKS},
    [STATEMENT_UNLOCK] = {call_unlock, LOCKS},
    [STATEMENT_MALLOC] = {call_allocate, 0},
    [STATEMENT_REALLOC] = {call_allocate, 0},
    [STATEMENT_FREE] = {call_free, 0},
    [STATEMENT_ACCESSIBLE] = {call_accessible, RETURNS_VALUE},
    [STATEMENT_PTR] = {call_ptr, RETURNS_VALUE},
    [STATEMENT_CONTEXT] = {call_context, 0},
    [STATEMENT_DESTROY] = {call_destroy, 0},
    [STATEMENT_REGISTER] = {call_registration, 0},
    [STATEMENT_RELEASE] = {call_registration, 0},
};

static inline void evaluate_arguments(struct invocation *call, unsigned traits, struct call *shown)
{
    struct frame *frame = call->frame;
    const struct statement *statement = call->statement;
    if (statement->target.kind != REFERENCE_NONE) {
        slice_evaluate(frame, &statement->target, &call->target);
        shown->symbol = target_name(call);
    }
    if (traits & MOVES_DATA) {
        shown->size_bytes = slice_bytes(&call->target);
        if (is_memory(&statement->local))
            slice_evaluate(frame, &statement->local, &call->local);
    }
    if (statement->peer.length > 0) {
        call->peer = evaluate(frame, &statement->peer);
        shown->peer = call->peer >= 0 && call->peer < frame->npes ? (int)call->peer : NONE;
    }
    call->second = evaluate(frame, &statement->second);
    call->value = evaluate(frame, &statement->value);
    if (statement->length.expression.length > 0) {
        call->value = evaluate(frame, &statement->length.expression);
        shown->size_bytes = length_bytes(&statement->length, call->value);
    }
    if (statement->context && statement->kind != STATEMENT_CONTEXT)
        shown->context = (int)frame->slots[statement->context->number];
}

void run_call(struct frame *frame, const struct statement *statement)
{
    struct runtime *runtime = frame->thread->runtime;
    struct invocation call = {frame, runtime, statement, .context = &runtime->default_context};
    unsigned traits = calls[statement->kind].traits;
    struct call shown = {.kind = statement->call, .detail = statement->detail, .peer = NONE};
    evaluate_arguments(&call, traits, &shown);

    runtime_call_begin(runtime, &shown);
    struct named_context *named = NULL;
    if (statement->context && (traits & USES_CONTEXT)) {
        named = find_context(&call, TOUCH_READ);
        named->users++;
        call.context = named->context;
    }
    calls[statement->kind].run(&call);
    if (named) {
        host_touch(runtime->host, STATE_NAME(STATE_PROGRAM, 0), TOUCH_READ);
        named->users--;
    }
    runtime_call_end(runtime, call.has_result ? &call.result : NULL);

    if (statement->local.kind == REFERENCE_VARIABLE || (traits & RETURNS_VALUE))
        store(frame, &statement->local, call.result);
    frame->deeds++;
    if (frame->loop_depth > 0)
        loop_note_call(frame->thread, shown.kind);
    if (frame->loop_depth > 0 && traits & LOCKS)
        loop_note_write(frame->thread);
}
