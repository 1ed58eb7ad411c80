/* Waiting for memory to be written: in `wait`, in a lock's queue, and in a loop that polls. */
#include "model/arithmetic.h"
#include "sim/core/world.h"

/* How long a thread that may only be re-reading is held back. It doubles while nothing changes. */
#define SHORTEST_PATIENCE_NS ((uint64_t)1000)
#define LONGEST_PATIENCE_NS ((uint64_t)1000000000)
/* A thread that changes what it reads, unseen in the C library, must still give way in the end. */
#define MOST_SKIPPED_WAITS 4

struct watch {
    struct watch *next; /* in the list of the PE whose memory it is */
    struct task *task;
    struct place place;
    uint64_t size_bytes;
};

static void add_watch(struct world *world, struct watch *watch)
{
    struct watch **link = &world->hosts[watch->place.owner].watches;
    watch->next = *link;
    *link = watch;
}

static void remove_watch(struct world *world, const struct watch *watch)
{
    struct watch **link = &world->hosts[watch->place.owner].watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
}

void watches_notify(struct host *owner, const struct place *place, uint64_t size_bytes)
{
    for (const struct watch *watch = owner->watches; watch; watch = watch->next) {
        if (watch->place.region != place->region ||
            watch->place.offset >= place->offset + size_bytes ||
            place->offset >= watch->place.offset + watch->size_bytes)
            continue;
        struct write_listener *listener = watch->task->thread.write_listener;
        uint64_t start = watch->place.offset;
        if (listener)
            listener->hear(listener, larger(place->offset, start) - start,
                           smaller(place->offset + size_bytes - start, watch->size_bytes));
        if (watch->task->nudge)
            alarm_cancel(owner->world, watch->task->nudge);
        watch->task->nudge = NULL;
        watch->task->patience_ns = 0;
        task_wake(watch->task);
    }
}

static void wait_on(struct task *task, struct watch *watches, size_t count, struct wait why)
{
    struct world *world = task->thread.world;
    for (size_t i = 0; i < count; i++) {
        watches[i].task = task;
        add_watch(world, &watches[i]);
    }
    task->activity.watched = count > 0 ? &watches[0].place : NULL;
    task_wait(task, why, false);
    task->activity.watched = NULL;
    for (size_t i = count; i-- > 0;)
        remove_watch(world, &watches[i]);
}

void host_watch(struct host *host, uint64_t address, uint64_t size_bytes, struct wait why)
{
    struct watch watch = {.size_bytes = size_bytes};
    bool mapped = host_locate(host, address, size_bytes, &watch.place);
    /* One word has just been tested, perhaps in a way that races with less than a read does. */
    if (mapped && size_bytes > sizeof(uint64_t))
        place_touch(host->world, &watch.place, size_bytes, TOUCH_READ);
    wait_on(host_task(host), &watch, mapped, why);
}

static bool locate_polled(struct thread *thread, const struct polled *polled, struct place *place)
{
    if (!host_locate_any(thread->host, polled->address, polled->size_bytes, place))
        return false;
    if (place->region == NONE) {
        place->bytes = (uint8_t *)polled->private_bytes;
    } else if (place->owner == thread->pe && polled->pe != thread->pe) {
        const struct region *region =
            space_region(&thread->world->space, polled->pe, place->region);
        if (!range_inside(place->offset, polled->size_bytes, 0, region->size_bytes))
            return false;
        place->owner = polled->pe;
        place_find_bytes(thread->world, place, polled->size_bytes);
    }
    return place->bytes != NULL;
}

/* Sees to it that the thread can go on though nothing changes. */
static void limit_wait(struct task *task, unsigned flags)
{
    task->patience_ns =
        smaller(larger(2 * task->patience_ns, SHORTEST_PATIENCE_NS), LONGEST_PATIENCE_NS);
    if (!thread_is_timed(&task->thread) && thread_uses_new_rules(&task->thread)) {
        if (flags & POLL_GUESSED)
            task->action.spin.extra_turns = UINT64_MAX;
        task_stand_aside(task);
        return;
    }
    task->nudge = alarm_set(task->thread.host, ACTION_NUDGE, task->patience_ns);
    task->nudge->poller = task;
}

bool thread_poll(struct thread *thread, const struct polled *locations, size_t count,
                 unsigned flags)
{
    struct task *task = task_of(thread);
    struct watch *watches = host_alloc(thread->host, count * sizeof *watches);
    struct wait why = {WAIT_POLL, NONE, NONE, .progress = (flags & POLL_PROGRESS) != 0};
    size_t watch_count = 0;
    bool changed = false;
    digest_learn(thread->world, 0);
    for (size_t i = 0; i < count; i++) {
        struct watch *watch = &watches[watch_count];
        uint64_t size_bytes = watch->size_bytes = locations[i].size_bytes;
        if (!locate_polled(thread, &locations[i], &watch->place))
            continue;
        watch_count++;
        place_touch(thread->world, &watch->place, size_bytes, TOUCH_READ);
        changed |=
            word_load(watch->place.bytes, size_bytes) != word_load(&locations[i].value, size_bytes);
        if (watch->place.owner != thread->pe)
            why.peer = watch->place.owner;
    }

    if (!changed || (flags & POLL_GUESSED && ++task->skipped_waits > MOST_SKIPPED_WAITS)) {
        task->skipped_waits = 0;
        if (!(flags & POLL_CERTAIN))
            limit_wait(task, flags);
        wait_on(task, watches, watch_count, why);
        changed = task->patience_ns == 0;
        if (flags & POLL_GUESSED)
            task->action.spin.extra_turns = 0;
    }
    digest_learn(thread->world, 0);
    host_free(thread->host, watches, count * sizeof *watches);
    return changed;
}

void thread_loop_for_ever(struct thread *thread, unsigned flags)
{
    task_of(thread)->activity.endless = true;
    for (;;)
        thread_poll(thread, NULL, 0, flags | POLL_CERTAIN);
}
