/* Reads and writes of simulated memory: telling the search, the listeners and whoever waits. */
#include "model/arithmetic.h"
#include "model/transport/weakest.h"
#include "sim/core/world.h"

void place_touch(struct world *world, const struct place *place, uint64_t size_bytes,
                 enum touch touch)
{
    if (!world->chooser || size_bytes == 0)
        return;
    if (world->has_lumps)
        lumps_notice(world, place, size_bytes, touch);
    uint64_t last = place->offset + size_bytes - 1;
    int space = place->region == NONE ? SPACE_PRIVATE : place->region;
    step_add_access(world, place->owner, space, place->offset, last, touch);
}

void host_testing(struct host *host, const struct place *place, const struct wait_test *test,
                  enum touch touch)
{
    struct thread_activity *activity = &host_task(host)->activity;
    activity->test = *test;
    activity->tested = *place;
    activity->tested_op = activity->op;
    place_touch(host->world, place, test->size_bytes, touch);
}

inline void host_reading(struct host *host, const struct place *place, uint64_t size_bytes)
{
    place_touch(host->world, place, size_bytes, TOUCH_READ);
    host_learn(host, place->bytes, size_bytes);
}

static void tell_store(struct host *host, const struct place *place, uint64_t size_bytes,
                       uint64_t plain_stores)
{
    struct program *program = host->world->job->program;
    uint8_t shown[STORE_SHOWN_BYTES];
    uint64_t shown_bytes = smaller(size_bytes, sizeof shown), word_bytes = sizeof(uint64_t);
    memcpy(shown, place->bytes, shown_bytes);
    for (uint64_t at = -place->offset % word_bytes;
         program->disguise && at + word_bytes <= shown_bytes; at += word_bytes) {
        uint64_t word = word_load(shown + at, word_bytes);
        word_store(shown + at, program->disguise(program, place->owner, word), word_bytes);
    }
    host_emit(host, &(struct event){EVENT_STORE,
                                    .store = {place->owner, place->region, place->offset,
                                              size_bytes, shown, plain_stores > 0, plain_stores}});
}

static inline void note_write(struct host *host, const struct place *place, uint64_t size_bytes,
                              enum touch touch, uint64_t plain_stores)
{
    struct world *world = host->world;
    struct host *owner = &world->hosts[place->owner];
    place_touch(world, place, size_bytes, touch);
    if (world->digesting)
        digest_write(world, place, size_bytes);
    if (owner->watches)
        watches_notify(owner, place, size_bytes);
    if (place->region != NONE && plain_stores > 0)
        host_emit(host, &(struct event){.kind = EVENT_STORED});
    if (place->region != NONE && world_wants(world, EVENT_STORE))
        tell_store(host, place, size_bytes, plain_stores);
}

void host_written(struct host *host, const struct place *place, uint64_t size_bytes)
{
    note_write(host, place, size_bytes, TOUCH_WRITE, 0);
}

void host_added(struct host *host, const struct place *place, uint64_t size_bytes, enum touch touch)
{
    note_write(host, place, size_bytes, touch, false);
}

static bool host_private_is_shared(const struct host *host)
{
    return host->task_count > 1 || host->lent_contexts != 0;
}

bool thread_private_is_shared(const struct thread *thread)
{
    return host_private_is_shared(thread->host);
}

bool host_locate_shared(struct host *host, uint64_t address, uint64_t size_bytes,
                        struct place *place)
{
    return size_bytes > 0 && host_locate_any(host, address, size_bytes, place) &&
           (place->region != NONE || host_private_is_shared(host));
}

static void tell_access(struct host *host, const struct place *place, uint64_t size_bytes,
                        enum access_kind kind)
{
    if (world_wants(host->world, EVENT_ACCESS))
        host_emit(host, &(struct event){EVENT_ACCESS, .access = {kind, place->owner, place->region,
                                                                 place->offset, size_bytes, NULL}});
}

/* A buffer may point to where a sparse region had its bytes before they moved. */
static void catch_up(struct host *host, struct buffer buffer, const struct place *place,
                     uint64_t size_bytes, bool was_written)
{
    if (place->region == NONE || buffer.bytes == place->bytes || host->world->job->program->native)
        return;
    if (was_written)
        memcpy(place->bytes, buffer.bytes, size_bytes);
    else
        memcpy(buffer.bytes, place->bytes, size_bytes);
}

inline void host_use_buffer(struct host *host, struct buffer buffer, uint64_t size_bytes,
                            enum buffer_use use)
{
    struct place place;
    bool is_shared = host_locate_shared(host, buffer.address, size_bytes, &place);
    if (host->world->digesting && use == BUFFER_FILLED && (!is_shared || place.region == NONE))
        digest_fetch(host, buffer.bytes, size_bytes);
    if (!is_shared)
        return;
    catch_up(host, buffer, &place, size_bytes, use == BUFFER_FILLED);
    if (place.region == NONE)
        place.bytes = buffer.bytes;
    if (use == BUFFER_SENT)
        host_reading(host, &place, size_bytes);
    else
        host_written(host, &place, size_bytes);
}

static void note_access(struct host *host, const struct place *place, uint64_t size_bytes,
                        enum access_kind kind)
{
    place_touch(host->world, place, size_bytes, kind == ACCESS_STORE ? TOUCH_WRITE : TOUCH_READ);
    tell_access(host, place, size_bytes, kind);
}

void *thread_access(struct thread *thread, uint64_t address, uint64_t size_bytes,
                    enum access_kind kind)
{
    struct place place;
    if (!host_locate_shared(thread->host, address, size_bytes, &place))
        return NULL;
    host_yield(thread->host);
    if (kind == ACCESS_STORE && place.region != NONE && place.owner == thread->pe &&
        thread->world->chooser)
        weakest_before_store(thread->runtime);
    note_access(thread->host, &place, size_bytes, kind);
    if (place.region != NONE)
        place_find_bytes(thread->world, &place, size_bytes);
    return place.bytes;
}

void thread_accessed(struct thread *thread, uint64_t address, uint64_t size_bytes,
                     enum access_kind kind)
{
    struct place place;
    if (host_locate_shared(thread->host, address, size_bytes, &place))
        note_access(thread->host, &place, size_bytes, kind);
}

void thread_stored(struct thread *thread, uint64_t address, uint64_t size_bytes)
{
    thread_stored_many(thread, address, size_bytes, 1);
}

void thread_stored_many(struct thread *thread, uint64_t address, uint64_t size_bytes,
                        uint64_t count)
{
    struct place place;
    if (host_locate_shared(thread->host, address, size_bytes, &place))
        note_write(thread->host, &place, size_bytes, TOUCH_WRITE, count);
}
