#include "sim/core/journal.h"

#include "model/arithmetic.h"
#include "sim/core/world.h"

enum {
    WORD_BYTES = sizeof(uint64_t)
};

struct journal_entry {
    struct polled location;
    bool is_store, incidental;
};

struct stored_word {
    uint64_t digest; /* its share of stored_digest */
    uint64_t stored_at;
};

struct journal *journal_of(struct thread *thread)
{
    struct task *task = task_of(thread);
    if (!task->journal) {
        task->journal = host_alloc(thread->host, sizeof *task->journal);
        task->journal->has_progressed = true;
    }
    return task->journal;
}

static uint64_t digest_of(const struct polled *location, uint64_t value)
{
    return mix_bits(mix_bits(mix_bits(location->address + location->size_bytes) + value) +
                    (uint64_t)location->pe);
}

/* ---- Taking notes ---- */

static void add_entry(struct thread *thread, struct journal_entry entry)
{
    struct journal *journal = journal_of(thread);
    if (journal->tally.accesses == journal->capacity && journal->capacity < JOURNAL_LENGTH) {
        uint64_t capacity = larger(2 * journal->capacity, 8);
        journal->entries = host_enlarge(thread->host, journal->entries,
                                        journal->capacity * sizeof entry, capacity * sizeof entry);
        journal->capacity = capacity;
    }
    journal->entries[journal->tally.accesses++ % JOURNAL_LENGTH] = entry;
}

void loop_note_read(struct thread *thread, const struct polled *location, bool incidental)
{
    add_entry(thread, (struct journal_entry){*location, false, incidental});
    journal_of(thread)->has_looked |= !incidental;
}

void loop_note_store(struct thread *thread, uint64_t address, const void *bytes,
                     uint64_t size_bytes)
{
    if (size_bytes > (uint64_t)JOURNAL_LENGTH * WORD_BYTES) {
        loop_note_progress(thread);
        return;
    }
    for (uint64_t at = 0; at < size_bytes; at += WORD_BYTES)
        add_entry(thread, (struct journal_entry){
                              {thread->pe, address + at, smaller(size_bytes - at, WORD_BYTES),
                               .private_bytes =
                                   address >= PRIVATE_BASE ? (const uint8_t *)bytes + at : NULL},
                              .is_store = true});
}

void loop_note_write(struct thread *thread)
{
    journal_of(thread)->tally.writes++;
}

void loop_note_exchange(struct thread *thread)
{
    loop_note_write(thread);
    journal_of(thread)->tally.exchanges++;
    journal_of(thread)->has_looked = true;
}

void loop_note_progress(struct thread *thread)
{
    loop_note_write(thread);
    journal_of(thread)->has_progressed = true;
}

void loop_note_call(struct thread *thread, enum call_kind kind)
{
    /* These leave nothing behind in the library but transfers under way, and locks. */
    static const bool repeatable[CALL_KIND_COUNT] = {
        [CALL_PUT] = true,    [CALL_PUT_NBI] = true, [CALL_GET] = true,       [CALL_GET_NBI] = true,
        [CALL_ATOMIC] = true, [CALL_FENCE] = true,   [CALL_QUIET] = true,     [CALL_WAIT] = true,
        [CALL_TEST] = true,   [CALL_LOCK] = true,    [CALL_TEST_LOCK] = true, [CALL_UNLOCK] = true,
        [CALL_PTR] = true,    [CALL_SESSION] = true};
    struct journal *journal = journal_of(thread);
    journal->tally.calls++;
    if (kind == CALL_QUIET)
        journal->quiet_at = journal->tally.fetches;
    if (!repeatable[kind])
        loop_note_progress(thread);
}

bool atomic_only_reads(const struct atomic *atomic, uint64_t old)
{
    switch (atomic->operation) {
    case ATOMIC_FETCH:
        return true;
    case ATOMIC_SET:
        return atomic->operand == old;
    case ATOMIC_COMPARE_SWAP:
        return atomic->compare != old || atomic->operand == old;
    case ATOMIC_AND:
        return (old & ~atomic->operand) == 0;
    case ATOMIC_OR:
        return (~old & atomic->operand) == 0;
    default:
        return atomic->operand == 0;
    }
}

/* A non-blocking fetch changes nothing while the other PE's words equal those in its buffer. */
static void note_fetched(struct thread *thread, const struct transfer *transfer)
{
    if (transfer->size_bytes > (uint64_t)JOURNAL_LENGTH * WORD_BYTES) {
        loop_note_exchange(thread);
        return;
    }
    for (uint64_t at = 0; at < transfer->size_bytes; at += WORD_BYTES) {
        uint64_t size_bytes = smaller(transfer->size_bytes - at, WORD_BYTES);
        uint64_t value = word_load((const uint8_t *)transfer->local.bytes + at, size_bytes);
        loop_note_read(
            thread,
            &(struct polled){transfer->peer, transfer->address + at, size_bytes, value, NULL},
            false);
    }
}

/* Additions that cancel out leave no drift, whatever the size of their word. */
static uint64_t drift_of(const struct transfer *transfer)
{
    struct polled word = {transfer->peer, transfer->address, .size_bytes = transfer->size_bytes};
    if (transfer->kind != TRANSFER_ATOMIC || transfer->atomic.operation != ATOMIC_ADD)
        return 0;
    return (digest_of(&word, 0) | 1) * transfer->atomic.operand << (64 - 8 * word.size_bytes);
}

void loop_note_transfer(struct thread *thread, const struct transfer *transfer)
{
    struct journal *journal = journal_of(thread);
    bool fetches = transfer->kind != TRANSFER_PUT && transfer->local.bytes;
    if (transfer->size_bytes == 0)
        return;
    journal->tally.drift += drift_of(transfer);
    journal->tally.fetches += fetches && transfer->nonblocking;
    if (!fetches)
        loop_note_write(thread);
    else if (transfer->kind == TRANSFER_GET ||
             atomic_only_reads(&transfer->atomic,
                               word_load(transfer->local.bytes, transfer->size_bytes)))
        note_fetched(thread, transfer);
    else
        loop_note_exchange(thread);
}

/* ---- Reading them ---- */

static const struct journal_entry *entry_at(const struct journal *journal, uint64_t index)
{
    return &journal->entries[index % JOURNAL_LENGTH];
}

static bool reaches_back_to(const struct journal *journal, uint64_t index)
{
    return journal->tally.accesses - index <= JOURNAL_LENGTH;
}

static bool is_stored_since(const struct journal *journal, const struct polled *location,
                            uint64_t since)
{
    const struct stored_word *word = table_find(&journal->stored, digest_of(location, 0));
    return word && word->stored_at >= since;
}

/* Of a word that the thread can load. */
static uint64_t present_value(struct thread *thread, const struct polled *location)
{
    struct place place;
    if (location->private_bytes)
        return word_load(location->private_bytes, location->size_bytes);
    return host_locate(thread->host, location->address, location->size_bytes, &place)
               ? word_load(place.bytes, location->size_bytes)
               : 0;
}

struct turn_reads journal_reads(const struct journal *journal, uint64_t since)
{
    struct turn_reads reads = {.are_known = reaches_back_to(journal, since)};
    uint64_t end = journal->tally.accesses;
    for (uint64_t i = reads.are_known ? since : end - JOURNAL_LENGTH; i < end; i++) {
        const struct journal_entry *entry = entry_at(journal, i);
        reads.count += !entry->is_store;
        if (entry->is_store || is_stored_since(journal, &entry->location, since))
            continue;
        reads.digest += digest_of(&entry->location, entry->location.value);
        reads.places += digest_of(&entry->location, 0);
        reads.are_deliberate |= !entry->incidental;
    }
    return reads;
}

struct polled *journal_list_reads(struct thread *thread, uint64_t since, size_t count,
                                  enum refresh refresh)
{
    const struct journal *journal = journal_of(thread);
    struct polled *reads = host_alloc(thread->host, count * sizeof *reads);
    for (uint64_t i = journal->tally.accesses; count > 0;) {
        const struct journal_entry *entry = entry_at(journal, --i);
        if (entry->is_store)
            continue;
        reads[--count] = entry->location;
        if ((refresh == REFRESH_OWN && entry->location.pe == thread->pe) ||
            (refresh != REFRESH_NONE && is_stored_since(journal, &entry->location, since)))
            reads[count].value = present_value(thread, &entry->location);
    }
    return reads;
}

uint64_t journal_unfinished(const struct thread *thread)
{
    uint64_t count = 0;
    for (const struct context *context = &thread->runtime->default_context; context;
         context = context->next)
        count += context->outstanding.outstanding;
    return count;
}

static void settle_store(struct thread *thread, struct journal *journal, uint64_t index)
{
    const struct journal_entry *entry = entry_at(journal, index);
    struct stored_word *word =
        table_obtain(thread->host, &journal->stored, digest_of(&entry->location, 0), sizeof *word);
    uint64_t digest = digest_of(&entry->location, present_value(thread, &entry->location));
    journal->stored_digest += digest - word->digest;
    *word = (struct stored_word){digest, index};
}

uint64_t journal_state(struct thread *thread)
{
    struct journal *journal = journal_of(thread);
    uint64_t end = journal->tally.accesses;
    journal->has_looked = false;
    if (journal->has_progressed || !reaches_back_to(journal, journal->settled) ||
        journal->stored.count > JOURNAL_LENGTH) {
        /* A thread is deterministic, so all that it has observed stands for its state. */
        journal->progress = mix_bits(journal->progress + 1) + task_of(thread)->digest;
        table_clear(thread->host, &journal->stored, sizeof(struct stored_word));
        journal->stored_digest = 0;
        journal->has_progressed = false;
        journal->settled = end; /* what was stored before may have been freed since */
    }
    for (uint64_t i = journal->settled; i < end; i++)
        if (entry_at(journal, i)->is_store)
            settle_store(thread, journal, i);
    /* A buffer that a fetch has yet to fill must be looked at again. */
    if (journal->quiet_at == journal->tally.fetches || journal_unfinished(thread) == 0)
        journal->settled = end;
    return journal->progress + journal->stored_digest;
}
