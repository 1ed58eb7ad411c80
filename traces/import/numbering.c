/*
 * Which process is which PE. A line names its peers by number, but itself only by host and pid. The
 * tags of --tag-output settle it. Without them, the first numbering is taken, starting from the
 * order of the pids, under which each message has a sender and each key an owner.
 */
#include "traces/import/processes.h"

#include <stdlib.h>

/* Its work is counted in deeds looked at. It may do this much besides what one pass needs. */
#define SPARE_WORK 100000000

struct numberer {
    struct real_process *processes;
    int count;
    int *order; /* the process that has each number so far */
    int64_t work_left;
};

static int64_t work_of(const struct real_process *process)
{
    return (int64_t)(process->segments.count + process->deeds.count);
}

static bool has_dealt_with(const struct real_process *process, int peer)
{
    for (size_t i = 0; i < process->deeds.count; i++)
        if (process->deeds.items[i].peer == peer)
            return true;
    return false;
}

static bool owns(const struct real_process *process, const struct logged_block *block)
{
    bool found = block->count == 0 || block->lengths[0] == 0; /* an attached key has a new base */
    for (size_t i = 0; i < process->segments.count; i++)
        found |= process->segments.items[i].base == block->bases[0];
    return found;
}

/* Whether what one process has logged of the other's number is true of the other. */
static bool bears_out(struct numberer *numberer, const struct real_process *one,
                      const struct real_process *other)
{
    numberer->work_left -= work_of(one);
    for (size_t segment = 0; segment < one->segments.count; segment++) {
        const struct logged_block *block = process_gathered(one, one->pe, other->pe, segment);
        if (block && !owns(other, block))
            return false;
    }
    bool heard = false;
    FOR_EACH (const struct deed, deed, one->deeds) {
        if (deed->peer != other->pe)
            continue;
        heard |= deed->kind != DEED_ASK;
        if (deed->kind == DEED_TAKE && !owns(other, &deed->keys))
            return false;
    }
    return !heard || has_dealt_with(other, one->pe);
}

static bool fits(struct numberer *numberer, const struct real_process *process)
{
    numberer->work_left -= work_of(process);
    bool ok = !has_dealt_with(process, process->pe);
    for (int pe = 0; ok && pe < process->pe; pe++) {
        const struct real_process *other = &numberer->processes[numberer->order[pe]];
        ok = bears_out(numberer, process, other) && bears_out(numberer, other, process);
    }
    return ok;
}

/* It recurses once for each PE. */
static bool number_from(struct numberer *numberer, int pe)
{
    for (int i = 0; pe < numberer->count && i < numberer->count && numberer->work_left > 0; i++) {
        struct real_process *process = &numberer->processes[i];
        if (process->pe != NONE)
            continue;
        process->pe = pe;
        numberer->order[pe] = i;
        if (fits(numberer, process) && number_from(numberer, pe + 1))
            return true;
        process->pe = NONE;
    }
    return pe == numberer->count;
}

static bool number_by_content(struct real_job *job)
{
    int count = (int)job->processes.count;
    struct numberer numberer = {job->processes.items, count,
                                alloc_zeroed((size_t)count, sizeof(int)), SPARE_WORK};
    for (int i = 0; i < count; i++)
        numberer.work_left += count * work_of(&job->processes.items[i]);
    bool found = number_from(&numberer, 0);
    free(numberer.order);
    if (!found && numberer.work_left <= 0)
        return problem_set(
            job->log.problem, STATUS_BAD_INPUT,
            "'%s' does not tell which process is which PE; give oshrun the option --tag-output",
            job->log.path);
    job->numbering = found ? NUMBERING_BY_PIDS : NUMBERING_WITHOUT_FIT;
    for (int i = 0; i < count; i++) {
        if (!found)
            job->processes.items[i].pe = i;
        else if (job->processes.items[i].pe != i)
            job->numbering = NUMBERING_BY_CONTENT;
    }
    return true;
}

static int compare_numbers(const void *one, const void *other)
{
    const struct real_process *a = one, *b = other;
    return a->pe != b->pe ? a->pe - b->pe : a->first->number - b->first->number;
}

static bool check_named_pe(const struct real_job *job, int line, size_t pe)
{
    return pe < job->processes.count ||
           log_error(
               &job->log, line,
               "this line is of a job that has a PE %zu, but the log has the lines of only %s", pe,
               format_count(job->processes.count, "PE").text);
}

/* Whether the log has all the processes of one job, and no more. */
static bool check_job(const struct real_job *job, const struct real_process *process)
{
    FOR_EACH (const struct deed, deed, process->deeds)
        if (!check_named_pe(job, deed->line, (size_t)deed->peer))
            return false;
    size_t gathered = process->gathered.count, segments = process->segments.count;
    if (gathered > 0 && !check_named_pe(job, process->gathered.items[gathered - 1].line,
                                        (gathered + segments - 1) / segments))
        return false;
    size_t expected = (job->processes.count - 1) * segments;
    if (process->packed_line && process->shut_down && gathered < expected)
        return log_error(&job->log, process->packed_line,
                         "after this line, process %d unpacks %zu of the %zu keys that %zu PEs "
                         "need: lines are missing, or the log holds more than one job",
                         process->first->pid, gathered, expected, job->processes.count);
    return true;
}

bool processes_number(struct real_job *job)
{
    struct real_process *processes = job->processes.items;
    bool tagged = true;
    for (size_t i = 0; i < job->processes.count; i++) {
        tagged &= processes[i].first->rank != NONE;
        if (!check_job(job, &processes[i]))
            return false;
    }
    job->numbering = NUMBERING_BY_TAGS;
    for (size_t i = 0; tagged && i < job->processes.count; i++)
        processes[i].pe = processes[i].first->rank;
    if (!tagged && !number_by_content(job))
        return false;

    qsort(processes, job->processes.count, sizeof *processes, compare_numbers);
    for (size_t i = 0; i < job->processes.count; i++) {
        if (i > 0 && processes[i].pe == processes[i - 1].pe)
            return log_error(&job->log, processes[i].first->number,
                             "a second process is PE %d; a log must hold one job", processes[i].pe);
        if (!check_named_pe(job, processes[i].first->number, (size_t)processes[i].pe))
            return false;
    }
    return true;
}
