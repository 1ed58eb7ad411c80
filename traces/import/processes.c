/*
 * A process registers its segments, perhaps packs and gathers all keys, exchanges messages, and
 * deregisters. A line that does not follow from those before it means that some are missing.
 */
#include "traces/import/processes.h"

#include "model/config.h"

#include <stdlib.h>

struct log_reading {
    const struct log_file *log;
    struct real_process *process;
    const struct log_line *line;
    size_t receipt;        /* the deed of the latest message that it received, plus 1; or 0 */
    ARRAY(size_t) serving; /* the deeds that owe an answer; sending runs progress, so they nest */
    int keys_to_pack;      /* of the block at hand */
    struct logged_block block;
};

static bool lacks(const struct log_reading *reading, const char *what)
{
    return log_error(reading->log, reading->line->number,
                     "a line of process %d is missing before this one: %s", reading->line->pid,
                     what);
}

/* The latest receipt, if it is of that kind. */
static struct deed *receipt_of(const struct log_reading *reading, enum deed_kind kind)
{
    struct deed *deed =
        reading->receipt ? &reading->process->deeds.items[reading->receipt - 1] : NULL;
    return deed && deed->kind == kind ? deed : NULL;
}

static void add_deed(const struct log_reading *reading, enum deed_kind kind, uint64_t peer,
                     int segment, uint64_t size_bytes)
{
    *ARRAY_PUSH(reading->process->deeds) = (struct deed){.kind = kind,
                                                         .line = reading->line->number,
                                                         .peer = (int)peer,
                                                         .segment = segment,
                                                         .size_bytes = size_bytes};
}

static bool read_register(struct log_reading *reading, const uint64_t *numbers)
{
    struct real_process *process = reading->process;
    if (numbers[0] < process->segments.count)
        return log_error(reading->log, reading->line->number,
                         "process %d registers segment %d again; a log must hold one job, once",
                         reading->line->pid, (int)numbers[0]);
    if (numbers[0] > process->segments.count)
        return lacks(reading, "the one that registers an earlier segment");
    if (numbers[2] - numbers[1] != numbers[3])
        return log_error(reading->log, reading->line->number,
                         "this line is garbled: the segment's size is not its end less its start");
    if (numbers[0] >= MAX_SEGMENTS)
        return log_error(reading->log, reading->line->number, "the limit is %d segments",
                         MAX_SEGMENTS);
    enum segment_kind later = numbers[4] == 0 ? SEGMENT_STATIC : SEGMENT_DEVICE;
    *ARRAY_PUSH(process->segments) =
        (struct logged_segment){.kind = numbers[0] == 0 ? SEGMENT_HEAP : later,
                                .base = numbers[1],
                                .size_bytes = numbers[3]};
    return true;
}

static bool read_deregister(struct log_reading *reading, const uint64_t *numbers)
{
    struct real_process *process = reading->process;
    if (numbers[0] >= process->segments.count)
        return lacks(reading, "the one that registers this segment");
    if (reading->serving.count > 0)
        return lacks(reading, "the one that sends its answer to a request");
    process->segments.items[numbers[0]].deregistered = process->shut_down = true;
    return true;
}

/* The numbers are transport, base and length. */
static bool add_key(const struct log_reading *reading, struct logged_block *block,
                    const uint64_t *numbers)
{
    if (numbers[0] >= MAX_TRANSPORTS || numbers[2] > MAX_KEY_BYTES)
        return log_error(reading->log, reading->line->number,
                         "no key can be so: the limits are %d transports and %d bytes",
                         MAX_TRANSPORTS, MAX_KEY_BYTES);
    if (numbers[0] != (uint64_t)block->count)
        return lacks(reading, "one that leads up to this key");
    block->line = reading->line->number;
    block->bases[block->count] = numbers[1];
    block->lengths[block->count++] = numbers[2];
    return true;
}

static bool read_pack(struct log_reading *reading, const uint64_t *numbers)
{
    if (reading->keys_to_pack == 0)
        return lacks(reading, "the one that counts its transports");
    if (!add_key(reading, &reading->block, numbers + 1))
        return false;
    if (--reading->keys_to_pack > 0)
        return true;
    struct deed *request = receipt_of(reading, DEED_SERVE);
    if (request) {
        request->segment = (int)numbers[0];
        request->keys = reading->block;
        request->refusal = false;
    } else if (reading->process->packed_line || reading->process->deeds.count > 0) {
        return lacks(reading, "the one that receives a request");
    }
    if (numbers[0] >= reading->process->segments.count)
        return lacks(reading, "the one that registers this segment");
    reading->process->segments.items[numbers[0]].keys = reading->block;
    return true;
}

static bool read_packed_all(struct log_reading *reading, const uint64_t *numbers)
{
    struct real_process *process = reading->process;
    if (numbers[1] != process->segments.count)
        return lacks(reading, "one that registers a segment");
    for (size_t i = 0; i < process->segments.count; i++)
        if (process->segments.items[i].keys.count == 0)
            return lacks(reading, "one that packs a key");
    process->packed_line = reading->line->number;
    process->packed_bytes = numbers[0];
    return true;
}

static bool read_unpack(struct log_reading *reading, const uint64_t *numbers)
{
    struct real_process *process = reading->process;
    struct deed *answer = receipt_of(reading, DEED_TAKE);
    if (answer)
        return add_key(reading, &answer->keys, numbers);
    if (!process->packed_line || process->deeds.count > 0)
        return lacks(reading, "the one that receives these keys, or packs its own");
    if (numbers[0] == 0 || process->gathered.count == 0)
        *ARRAY_PUSH(process->gathered) = (struct logged_block){0};
    return add_key(reading, &process->gathered.items[process->gathered.count - 1], numbers);
}

/* The line does not say what was sent. Only another request has the size of a request. */
static void read_sent(struct log_reading *reading, const uint64_t *numbers)
{
    size_t depth = reading->serving.count;
    struct deed *request =
        depth ? &reading->process->deeds.items[reading->serving.items[depth - 1]] : NULL;
    if (request && (uint64_t)request->peer == numbers[0] && numbers[2] != request->size_bytes) {
        request->answer_bytes = numbers[2];
        reading->serving.count--;
        reading->receipt = 0;
    } else {
        add_deed(reading, DEED_ASK, numbers[0], NONE, numbers[2]);
    }
}

static bool read_type(struct log_reading *reading, enum line_kind type)
{
    struct deed *deed = receipt_of(reading, DEED_UNKNOWN);
    if (!deed)
        return lacks(reading, "the one that says whose message this is");
    bool is_answer = type == LINE_IS_REPLY || type == LINE_IS_REFUSAL;
    deed->kind = is_answer ? DEED_TAKE : DEED_SERVE;
    deed->refusal = type != LINE_IS_REPLY; /* a request is refused unless keys are packed for it */
    if (!is_answer)
        *ARRAY_PUSH(reading->serving) = reading->receipt - 1;
    return true;
}

/* Whether the line may follow those before it. Another thread may ask or give up at any time. */
static bool check_sequence(const struct log_reading *reading)
{
    enum line_kind kind = reading->line->kind;
    bool begins_anew = kind == LINE_RECEIVED || kind == LINE_DEREGISTER || kind == LINE_BLOCK;
    const struct deed *answer = receipt_of(reading, DEED_TAKE);
    if (reading->process->segments.count == 0 && kind != LINE_REGISTER)
        return lacks(reading, "the one that registers its heap");
    if (receipt_of(reading, DEED_UNKNOWN) && (begins_anew || kind == LINE_UNPACK))
        return lacks(reading, "the one that gives the type of the message that it received");
    if (reading->keys_to_pack > 0 && (begins_anew || kind == LINE_PACKED_ALL))
        return lacks(reading, "one that packs a key");
    if (answer && !answer->refusal && answer->keys.count == 0 && begins_anew)
        return lacks(reading, "the one that unpacks a reply");
    return true;
}

static bool read_next(struct log_reading *reading)
{
    const uint64_t *numbers = reading->line->numbers;
    switch (reading->line->kind) {
    case LINE_REGISTER:
        return read_register(reading, numbers);
    case LINE_DEREGISTER:
        return read_deregister(reading, numbers);
    case LINE_BLOCK:
        reading->keys_to_pack = (int)numbers[0];
        reading->block = (struct logged_block){0};
        return true;
    case LINE_PACK:
        return read_pack(reading, numbers);
    case LINE_PACKED_ALL:
        return read_packed_all(reading, numbers);
    case LINE_UNPACK:
        return read_unpack(reading, numbers);
    case LINE_SENT:
        read_sent(reading, numbers);
        return true;
    case LINE_RECEIVED:
        add_deed(reading, DEED_UNKNOWN, numbers[0], NONE, numbers[1]);
        reading->receipt = reading->process->deeds.count;
        return true;
    case LINE_REFUSED:
        add_deed(reading, DEED_GIVE_UP, numbers[1], (int)numbers[0], 0);
        return true;
    case LINE_SIGNAL:
        if (!reading->process->signal_line) {
            reading->process->signal = (int)numbers[0];
            reading->process->signal_line = reading->line->number;
        }
        return true;
    default:
        return read_type(reading, reading->line->kind);
    }
}

static bool read_process(struct real_job *job, const struct log_line *first,
                         const struct log_line *end)
{
    if (job->processes.count == MAX_IMPORTED_PES)
        return log_error(&job->log, first->number, "the limit is %d processes", MAX_IMPORTED_PES);
    struct log_reading reading = {.log = &job->log, .process = ARRAY_PUSH(job->processes)};
    *reading.process = (struct real_process){.first = first, .pe = NONE};
    bool ok = true;
    for (reading.line = first; ok && reading.line < end; reading.line++)
        ok = check_sequence(&reading) && read_next(&reading);
    free(reading.serving.items);
    return ok;
}

bool processes_read(struct real_job *job)
{
    const struct log_line *last = job->log.lines.items + job->log.lines.count;
    for (const struct log_line *first = job->log.lines.items, *end; first < last; first = end) {
        bool is_pe = false; /* the launcher, too, can die of a signal */
        for (end = first; end < last && log_compare_processes(first, end) == 0; end++)
            is_pe |= end->kind != LINE_SIGNAL;
        if (is_pe && !read_process(job, first, end))
            return false;
    }
    return true;
}

void processes_free(struct real_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++) {
        free(job->processes.items[i].segments.items);
        free(job->processes.items[i].gathered.items);
        free(job->processes.items[i].deeds.items);
    }
    free(job->processes.items);
}

const struct logged_block *process_gathered(const struct real_process *process, int pe, int peer,
                                            size_t segment)
{
    size_t index = (size_t)(peer - (peer > pe)) * process->segments.count + segment;
    return segment < process->segments.count && index < process->gathered.count
               ? &process->gathered.items[index]
               : NULL;
}
