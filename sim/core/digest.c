#include "sim/core/digest.h"

#include "model/arithmetic.h"
#include "sim/core/network.h"

enum {
    WORD_BYTES = sizeof(uint64_t),
    LINE_BYTES = 64,
    GRAIN_BYTES = 4,
    MARKED_CONTEXTS = 64
};

/* What a part of the state is, besides its PE and its number. Regions come after these. */
enum part_kind {
    PART_STATE,
    PART_PRIVATE_GRAIN,
    PART_PRIVATE_REST,
    PART_INBOX,
    PART_REGION
};

struct digest_part {
    uint64_t value, share; /* its share of the sum */
};

struct digest_line {
    struct digest_part part;
    struct place place;
    struct digest_line *next, *next_stale;
    bool is_listed, is_stale;
};

static uint64_t key_of(int pe, int kind, uint64_t number)
{
    return mix_bits(mix_bits((uint64_t)pe << 16 | (uint64_t)kind) + number);
}

static uint64_t value_of(const struct world *world, uint64_t key)
{
    const struct digest_part *part = table_find(&world->digests.parts, key);
    return part ? part->value : 0;
}

static void set_part(struct world *world, uint64_t key, uint64_t value)
{
    struct digests *digests = &world->digests;
    struct digest_part *part = table_obtain(world->hosts, &digests->parts, key, sizeof *part);
    uint64_t share = value ? mix_bits(key + mix_bits(value)) : 0;
    digests->sum += share - part->share;
    *part = (struct digest_part){value, share};
}

static uint64_t digest_of_bytes(const uint8_t *bytes, uint64_t size_bytes)
{
    uint64_t digest = 0;
    for (uint64_t at = 0; at < size_bytes; at += WORD_BYTES)
        digest = digest_add(digest, word_load(bytes + at, smaller(size_bytes - at, WORD_BYTES)));
    return digest;
}

/* ---- Learning ---- */

uint64_t digest_learn(struct world *world, uint64_t value)
{
    if (USUALLY(!world->digesting))
        return 0;
    uint64_t *digest = &world->digests.of_step;
    if (world->handling && world->handler == &world->handling->message.origin)
        digest = &world->handling->action.digest;
    else if (world->acting && !world->handler)
        digest = &world->acting->digest;
    return *digest = mix_bits(digest_add(*digest, value));
}

uint64_t host_digest(struct host *host)
{
    return digest_learn(host->world, 0);
}

void host_learn(struct host *host, const void *bytes, uint64_t size_bytes)
{
    if (host->world->digesting)
        digest_learn(host->world, digest_of_bytes(bytes, size_bytes));
}

static uint64_t name_for(const struct task *task, uint64_t state)
{
    struct chooser *chooser = task->thread.world->chooser;
    return chooser->rename(chooser, mix_bits(digest_add(task->digest, 0)), state);
}

void digest_rename(struct task *task, uint64_t state)
{
    if (task->thread.world->digesting)
        task->digest = name_for(task, mix_bits(digest_add(task->action.agent, state)) | 1);
}

bool digest_recall_name(struct task *task)
{
    uint64_t name = name_for(task, 0);
    task->digest = name ? name : task->digest;
    return name != 0;
}

/* The thread that asked learns it when it next waits for a transfer. Others can only load it. */
void digest_fetch(struct host *host, const void *bytes, uint64_t size_bytes)
{
    struct world *world = host->world;
    uint64_t digest = digest_learn(world, digest_of_bytes(bytes, size_bytes));
    for (struct task *task = host->tasks; world->handler && task; task = task->next)
        if (host->task_count == 1 || task->activity.op == world->handler->op)
            task->mail += digest;
}

/* ---- State that is not memory ---- */

/* A fence or a quiet changes only what follows from the messages that are now under way. */
static void mark_messages(struct host *host, uint32_t context)
{
    struct world *world = host->world;
    for (size_t i = 0; i < world->agenda.options.count; i++) {
        struct action *action = world->agenda.options.items[i];
        const struct message *message = action_message(action);
        if (!message || message->origin.pe != host_pe(host) || message->channel == CHANNEL_OOB)
            continue;
        if (host->task_count == 1 && context < MARKED_CONTEXTS)
            ((struct envelope *)action)->marks |= (uint64_t)1 << context;
        else
            action->digest = digest_add(action->digest, digest_learn(world, 0));
    }
}

void digest_touch(struct host *host, uint64_t name, enum touch touch)
{
    struct world *world = host->world;
    enum shared_state state = (enum shared_state)(name >> 56);
    if (state == STATE_CONTEXT && (uint32_t)name != UINT32_MAX) {
        if (touch == TOUCH_WRITE)
            mark_messages(host, (uint32_t)name);
        return;
    }
    /* A lone thread's digest covers what no handler uses. */
    if (host->task_count == 1 && state == STATE_LOCK_NODES)
        return;
    uint64_t key = key_of(host_pe(host), PART_STATE, name);
    uint64_t digest = digest_learn(world, value_of(world, key));
    if (touch == TOUCH_WRITE)
        set_part(world, key, digest);
}

void thread_settle_state(struct thread *thread, uint64_t name, uint64_t value)
{
    if (thread->world->digesting)
        set_part(thread->world, key_of(thread->pe, PART_STATE, name), value);
}

/* Those that are served on arrival never wait, and a collective's are in their senders' digests. */
static bool waits_in_inbox(const struct message *message)
{
    return message->channel != CHANNEL_RDMA && message->channel != CHANNEL_RUNTIME;
}

void digest_arrive(struct host *host, const struct message *message, uint64_t digest)
{
    uint64_t key = key_of(host_pe(host), PART_INBOX, 0);
    if (!waits_in_inbox(message))
        return;
    host->unhandled++;
    set_part(host->world, key, digest_add(value_of(host->world, key), digest));
}

void digest_handle(struct host *host, const struct message *message)
{
    uint64_t key = key_of(host_pe(host), PART_INBOX, 0);
    if (message->channel == CHANNEL_RUNTIME && message->payload)
        host_learn(host, message->payload, message->size_bytes);
    if (waits_in_inbox(message))
        set_part(host->world, key,
                 --host->unhandled ? digest_add(value_of(host->world, key), message->channel) : 0);
}

/* ---- Memory ---- */

/* The kernel cannot read private memory. A word that is written whole forgets its past. */
static void write_private(struct world *world, const struct place *place, uint64_t size_bytes)
{
    uint64_t rest = key_of(place->owner, PART_PRIVATE_REST, 0);
    uint64_t digest = digest_add(value_of(world, rest), digest_learn(world, 0));
    if (size_bytes > WORD_BYTES || size_bytes % GRAIN_BYTES || place->offset % GRAIN_BYTES) {
        set_part(world, rest, digest);
        return;
    }
    for (uint64_t at = 0; at < size_bytes; at += GRAIN_BYTES)
        set_part(world, key_of(place->owner, PART_PRIVATE_GRAIN, place->offset + at), digest);
}

void digest_write(struct world *world, const struct place *place, uint64_t size_bytes)
{
    struct digests *digests = &world->digests;
    if (place->region == NONE) {
        write_private(world, place, size_bytes);
        return;
    }
    for (uint64_t at = place->offset - place->offset % LINE_BYTES; at < place->offset + size_bytes;
         at += LINE_BYTES) {
        struct digest_line *line =
            table_obtain(world->hosts, &digests->parts,
                         key_of(place->owner, PART_REGION + place->region, at), sizeof *line);
        if (line->is_stale)
            continue;
        if (!line->is_listed) {
            line->place = (struct place){place->owner, place->region, at, NULL};
            line->next = digests->lines;
            digests->lines = line;
        }
        line->is_stale = line->is_listed = true;
        line->next_stale = digests->stale_lines;
        digests->stale_lines = line;
    }
}

void digest_zero(struct world *world, const struct place *place, uint64_t size_bytes)
{
    for (struct digest_line *line = world->digests.lines; line; line = line->next)
        if (line->place.owner == place->owner && line->place.region == place->region &&
            line->place.offset + LINE_BYTES > place->offset &&
            line->place.offset < place->offset + size_bytes)
            digest_write(world, &line->place, 1);
}

static void refresh_lines(struct world *world)
{
    for (struct digest_line *line = world->digests.stale_lines; line; line = line->next_stale) {
        const struct place *place = &line->place;
        const struct region *region = space_region(&world->space, place->owner, place->region);
        uint8_t bytes[LINE_BYTES] = {0};
        region_read(region, place->offset, bytes,
                    smaller(LINE_BYTES, region->size_bytes - place->offset));
        set_part(world, key_of(place->owner, PART_REGION + place->region, place->offset),
                 digest_of_bytes(bytes, LINE_BYTES));
        line->is_stale = false;
    }
    world->digests.stale_lines = NULL;
}

/* ---- The whole ---- */

static uint64_t digest_of_task(const struct task *task)
{
    const struct thread_activity *activity = &task->activity;
    uint64_t flags = (uint64_t)activity->wait.reason << 8 | (uint64_t)task->listening << 4 |
                     (task->action.spin.is_aside ? TASK_READY : activity->state);
    return mix_bits(digest_add(digest_add(task->digest, flags), task->mail));
}

uint64_t action_digest(const struct action *action)
{
    if (action->kind == ACTION_THREAD)
        return digest_of_task(task_of(action_thread(action)));
    return mix_bits(digest_add(action->digest, action->cancelled));
}

static uint64_t digest_of_option(const struct world *world, const struct action *action)
{
    const struct envelope *envelope = (const struct envelope *)action;
    uint64_t digest =
        digest_add(action_digest(action),
                   (uint64_t)action->held << 2 | (uint64_t)action->eager << 1 | action->seen);
    if (action->kind == ACTION_DELIVER)
        digest = digest_add(digest_add(digest, envelope->marks), lane_count_ahead(world, envelope));
    return mix_bits(digest);
}

void world_add_digest(struct world *world, uint64_t (*digest)(void *context), void *context)
{
    world->digests.of_checker = digest;
    world->digests.checker = context;
}

void world_add_fact(struct world *world, uint64_t fact)
{
    world->digests.sum += mix_bits(digest_add(0, fact));
}

uint64_t world_digest(struct world *world)
{
    const struct digests *digests = &world->digests;
    uint64_t digest = digests->of_checker ? digests->of_checker(digests->checker) : 1;
    if (digest == 0)
        return 0;
    refresh_lines(world);
    digest = digest_add(digest, world->digests.sum) + faults_digest(world);
    for (size_t i = 0; i < world->agenda.options.count; i++)
        digest += digest_of_option(world, world->agenda.options.items[i]);
    for (int pe = 0; pe < world->settings->config.pes; pe++)
        for (const struct task *task = world->hosts[pe].tasks; task; task = task->next)
            digest += mix_bits(digest_of_task(task) + world->hosts[pe].crashed);
    return digest;
}
