#include "traces/import/order.h"

#include <stdlib.h>

struct progress_of_pe {
    size_t next; /* its deeds before this one have been visited */
    bool busy;   /* it waits for another PE to catch up */
};

struct orderer {
    struct progress_of_pe *pes;
    void (*visit)(void *context, struct deed *deed);
    void *context;
};

/* ---- Pairing ---- */

/* One end of a message. Requests and answers between two PEs each keep their order. */
struct message_end {
    int from, to;
    bool is_answer, is_receipt;
    struct deed *deed;
};
typedef ARRAY(struct message_end) message_ends;

static int compare_streams(const struct message_end *a, const struct message_end *b)
{
    return ORDER_THEN(a->is_answer - b->is_answer, ORDER_THEN(a->from - b->from, a->to - b->to));
}

static int compare_ends(const void *one, const void *other)
{
    const struct message_end *a = one, *b = other;
    return ORDER_THEN(compare_streams(a, b),
                      ORDER_THEN(a->is_receipt - b->is_receipt, (int)(a->deed - b->deed)));
}

static void add_ends(message_ends *ends, struct deed *deed)
{
    int me = deed->process->pe;
    if (deed->kind == DEED_ASK || (deed->kind == DEED_SERVE && deed->answer_bytes > 0))
        *ARRAY_PUSH(*ends) =
            (struct message_end){me, deed->peer, deed->kind == DEED_SERVE, false, deed};
    if (deed->kind == DEED_SERVE || deed->kind == DEED_TAKE)
        *ARRAY_PUSH(*ends) =
            (struct message_end){deed->peer, me, deed->kind == DEED_TAKE, true, deed};
}

static bool is_same_message(const struct deed *sending, const struct deed *receipt)
{
    return receipt->size_bytes ==
           (sending->kind == DEED_ASK ? sending->size_bytes : sending->answer_bytes);
}

/* Only the responder's lines name the segment. */
static void pair_ends(const message_ends *ends)
{
    const struct message_end *sending = ends->items;
    FOR_EACH (const struct message_end, end, *ends) {
        if (compare_streams(sending, end) != 0)
            sending = end;
        if (!end->is_receipt || sending->is_receipt || !is_same_message(sending->deed, end->deed))
            continue;
        end->deed->cause = sending->deed;
        if (end->is_answer)
            end->deed->segment = sending->deed->segment;
        else
            sending->deed->segment = end->deed->segment;
        sending++;
    }
}

/* ---- Ordering ---- */

/* A send is logged when it returns, by which time its answer may have been handled. */
static void visit_after_cause(const struct orderer *orderer, struct deed *deed)
{
    if (!deed || deed->done)
        return;
    visit_after_cause(orderer, deed->cause);
    deed->done = true;
    orderer->visit(orderer->context, deed);
}

/* It recurses at most once for each PE. */
static void catch_up(const struct orderer *orderer, const struct deed *last)
{
    struct progress_of_pe *pe = &orderer->pes[last->process->pe];
    if (pe->busy)
        return;
    pe->busy = true;
    for (struct deed *deeds = last->process->deeds.items; deeds + pe->next <= last; pe->next++) {
        if (deeds[pe->next].cause)
            catch_up(orderer, deeds[pe->next].cause);
        visit_after_cause(orderer, &deeds[pe->next]);
    }
    pe->busy = false;
}

static int compare_lines(const void *one, const void *other)
{
    return ((const struct message_end *)one)->deed->line -
           ((const struct message_end *)other)->deed->line;
}

void deeds_visit_in_order(struct real_job *job, void (*visit)(void *context, struct deed *deed),
                          void *context)
{
    struct real_process *processes = job->processes.items;
    message_ends ends = {0};
    for (size_t pe = 0; pe < job->processes.count; pe++) {
        for (size_t i = 0; i < processes[pe].deeds.count; i++) {
            processes[pe].deeds.items[i].process = &processes[pe];
            add_ends(&ends, &processes[pe].deeds.items[i]);
        }
    }
    ARRAY_SORT(ends, compare_ends);
    pair_ends(&ends);
    ARRAY_SORT(ends, compare_lines);

    struct orderer orderer = {alloc_zeroed(job->processes.count, sizeof *orderer.pes), visit,
                              context};
    for (size_t i = 0; i < ends.count; i++)
        catch_up(&orderer, ends.items[i].deed);
    for (size_t pe = 0; pe < job->processes.count; pe++)
        if (processes[pe].deeds.count > 0)
            catch_up(&orderer, &processes[pe].deeds.items[processes[pe].deeds.count - 1]);
    free(orderer.pes);
    free(ends.items);
}
