#include "model/transport/target.h"

#include "model/arithmetic.h"
#include "model/cost.h"
#include "model/runtime.h"

#include <inttypes.h>

inline void request_for_part(struct request *request, struct runtime *runtime,
                             const struct transfer *transfer, uint64_t remote_base,
                             uint64_t done_bytes, uint64_t size_bytes)
{
    *request = (struct request){
        .kind = transfer->kind,
        .fetching = transfer->kind != TRANSFER_PUT && transfer->local.bytes,
        .address = remote_base + transfer->offset + done_bytes,
        .size_bytes = size_bytes,
        .atomic = transfer->atomic,
        .serial = transfer->serial,
        .meant_offset = transfer->offset + done_bytes,
        .initiator = runtime->me,
        .target = transfer->peer,
        .meant_segment = transfer->segment,
    };
    if (done_bytes == 0)
        host_emit(runtime->host, &(struct event){EVENT_TRANSLATED, .request = request});
}

static uint64_t apply_atomic(const struct atomic *atomic, uint64_t old, uint64_t mask)
{
    switch (atomic->operation) {
    case ATOMIC_SET:
        return atomic->operand;
    case ATOMIC_COMPARE_SWAP:
        return old == (atomic->compare & mask) ? atomic->operand : old;
    case ATOMIC_ADD:
        return old + atomic->operand;
    case ATOMIC_AND:
        return old & atomic->operand;
    case ATOMIC_OR:
        return old | atomic->operand;
    case ATOMIC_XOR:
        return old ^ atomic->operand;
    default:
        return old;
    }
}

/* Works out the word's new bytes, and returns whether they are to be written. */
static bool prepare_atomic(const struct request *request, const uint8_t *memory, uint8_t *fetched,
                           uint8_t *word)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * request->size_bytes);
    uint64_t old = word_load(memory, request->size_bytes);
    uint64_t updated = apply_atomic(&request->atomic, old, mask) & mask;
    word_store(word, updated, request->size_bytes);
    if (request->fetching)
        word_store(fetched, old, request->size_bytes);
    /* A swap that changes nothing is how a spin lock polls, so it counts as a read. */
    return updated != old || !request->fetching;
}

static bool only_adds(const struct request *request)
{
    return request->kind == TRANSFER_ATOMIC && request->atomic.operation == ATOMIC_ADD &&
           !request->fetching;
}

/* A sum with no bit set but perhaps the sign has just overflowed, signed or unsigned. */
static enum touch touch_of_add(const struct request *request, const uint8_t *sum)
{
    uint64_t but_sign = word_load(sum, request->size_bytes) << (65 - 8 * request->size_bytes);
    return request->atomic.operand == 1 && but_sign != 0 ? TOUCH_INCREMENT : TOUCH_ADD;
}

/* The checkers hear of a write before it is made: a wrong key may lead to read-only memory. */
static inline void perform(struct runtime *runtime, const struct request *request,
                           const struct place *place, uint8_t *data)
{
    uint8_t word[sizeof(uint64_t)];
    bool written = request->kind == TRANSFER_PUT;
    if (request->kind == TRANSFER_GET)
        bytes_copy(data, place->bytes, request->size_bytes);
    else if (request->kind == TRANSFER_ATOMIC)
        written = prepare_atomic(request, place->bytes, data, word);

    host_emit(runtime->host,
              &(struct event){EVENT_PERFORMED, .performed = {request, place->owner, place->region,
                                                             place->offset, written}});
    if (!written) {
        host_reading(runtime->host, place, request->size_bytes);
        return;
    }
    bytes_copy(place->bytes, request->kind == TRANSFER_PUT ? data : word, request->size_bytes);
    if (request->fetching)
        host_learn(runtime->host, data, request->size_bytes);
    if (only_adds(request))
        host_added(runtime->host, place, request->size_bytes, touch_of_add(request, place->bytes));
    else
        host_written(runtime->host, place, request->size_bytes);
}

static _Noreturn void reject(struct runtime *runtime, const struct request *request,
                             const char *reason)
{
    const char *hint = "";
    if (request->assumed_base)
        hint = " The key was computed with no message, and equal bases were assumed" CURE(
            ": try `layout same` or `exchange allgather`.");
    else if (request->address < (uint64_t)1 << 21)
        hint = " The key that it used was still all zero.";
    host_fail(runtime->host, FINDING_BAD_KEY,
              "PE %d's %s of %" PRIu64 " bytes at 0x%" PRIx64 " is rejected for PE %d: %s.%s",
              request->initiator, transfer_kind_names[request->kind], request->size_bytes,
              request->address, request->target, reason, hint);
}

inline void target_serve(struct runtime *runtime, const struct request *request, uint8_t *data)
{
    host_touch(runtime->host, STATE_NAME(STATE_REGISTRATION, 0), TOUCH_READ);
    struct place place;
    int number = memheap_find_segment(&runtime->memheap, request->address);
    if (number == NONE)
        reject(runtime, request, "it has no segment at that address");
    if (!runtime->memheap.segments[number].own_keys)
        reject(runtime, request, "it has already deregistered that segment");
    if (request->key != runtime->memheap.segments[number].accepted_key)
        reject(runtime, request,
               runtime->memheap.segments[number].generation > 0
                   ? "it has released that segment and registered it again, with another key"
                   : "the key is not the one that it registered for that segment");
    if (!host_locate(runtime->host, request->address, request->size_bytes, &place))
        reject(runtime, request, "the range runs past the end of its segment");
    perform(runtime, request, &place, data);
}

void target_reach_directly(struct runtime *runtime, const struct transfer *transfer,
                           uint64_t remote_base, enum direct_route route)
{
    uint64_t size_bytes = transfer->size_bytes;
    host_copy(runtime->host, size_bytes);
    struct request request;
    request_for_part(&request, runtime, transfer, remote_base, 0, size_bytes);
    struct place place;
    if (route == DIRECT_KERNEL ? !host_locate_in_peer(runtime->host, transfer->peer,
                                                      request.address, size_bytes, &place)
                               : !host_locate(runtime->host, request.address, size_bytes, &place))
        reject(runtime, &request, "a direct copy finds no such memory");

    if (transfer->peer != runtime->me)
        runtime_mark(runtime, MARK_LOCAL_COPY, transfer->peer, size_bytes);
    if (transfer->kind == TRANSFER_PUT)
        host_use_buffer(runtime->host, transfer->local, size_bytes, BUFFER_SENT);
    perform(runtime, &request, &place, transfer->local.bytes);
    if (request.fetching)
        host_use_buffer(runtime->host, transfer->local, size_bytes, BUFFER_FILLED);
}
