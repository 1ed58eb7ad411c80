/*
 * What sending costs the sender: LogGP's overhead and gap, and waiting for data to leave.
 *
 * The model cannot be stopped at each message, so a thread runs up a debt. Its messages leave no
 * sooner than it could have sent them, and it sits out what is left before its call returns.
 */
#include "sim/core/fabric.h"

#include "model/arithmetic.h"
#include "model/cost.h"

static struct sending prepare_own(struct task *task, uint64_t size_bytes)
{
    struct sender *sender = &task->sender;
    sender->is_sending = true;
    return (struct sending){.left_bytes = size_bytes,
                            .ready_ns = sender->busy_until_ns,
                            .task = task,
                            .number = ++sender->sent_count};
}

/* Returns when the sender is done with it. */
static uint64_t pay_overhead(struct host *host, int dst, uint64_t busy_until_ns)
{
    const struct costs *costs = host->world->costs;
    uint64_t start_ns = larger(host->world->now_ns, larger(busy_until_ns, host->busy_until_ns));
    if (runtime_shares_node(&host->runtime, dst))
        return time_after(start_ns, costs->node_overhead_ns);
    start_ns = larger(start_ns, host->gap_until_ns);
    host->gap_until_ns = time_after(start_ns, costs->gap_ns);
    return time_after(start_ns, costs->send_overhead_ns);
}

void sender_send(struct host *host, struct envelope *envelope, uint32_t lane,
                 const struct fault *duplication)
{
    struct world *world = host->world;
    const struct message *message = &envelope->message;
    struct sending sending = {.left_bytes = message->size_bytes};
    if (world->acting && !world->handler) {
        struct sender *sender = &world->acting->sender;
        sender->busy_until_ns = pay_overhead(host, message->dst, sender->busy_until_ns);
        sending = prepare_own(world->acting, message->size_bytes);
        if (message->kind == MESSAGE_GET && runtime_shares_node(&host->runtime, message->dst))
            sender->busy_until_ns =
                time_after(sender->busy_until_ns, transmission_ns(message->request.size_bytes,
                                                                  world->costs->copy_bits_per_s));
    } else if (message->channel != CHANNEL_RDMA) {
        /* A card answers by itself. Any other handler takes time from its PE. */
        sending.ready_ns = host->busy_until_ns = pay_overhead(host, message->dst, 0);
    }
    sending.envelope = envelope;
    sending.duplicate = duplication;
    sending.flight_ns = route_flight_ns(host, message->dst, envelope->action.due_ns);
    bool is_fetched = message->kind == MESSAGE_GET_REPLY && lane == 0;
    fabric_send(host, message->dst, is_fetched ? LANE_FETCHED : lane, sending);
}

void sender_hear_sent(struct task *task, uint64_t time_ns)
{
    task->sender.is_sending = false;
    task->sender.sent_ns = time_ns;
    if (task->sender.awaits_sending)
        task_wake_at(task, time_ns);
}

static void await_sending(struct task *task)
{
    struct sender *sender = &task->sender;
    sender->awaits_sending = true;
    while (sender->is_sending)
        task_stay(task, NEVER_NS);
    sender->awaits_sending = false;
    task_stay(task, sender->sent_ns);
}

void host_release_source(struct host *host, int peer, uint64_t size_bytes, bool blocking)
{
    const struct costs *costs = host->world->costs;
    if (!costs)
        return;
    /* Within a node there is no card to leave the work to. */
    if (runtime_shares_node(&host->runtime, peer) ||
        (blocking && size_bytes > costs->buffered_bytes))
        await_sending(host_task(host));
}

void host_copy(struct host *host, uint64_t size_bytes)
{
    struct world *world = host->world;
    if (!world->costs)
        return;
    struct task *task = host_task(host);
    task->sender.busy_until_ns = pay_overhead(host, host_pe(host), task->sender.busy_until_ns);
    fabric_send(host, host_pe(host), 0, prepare_own(task, size_bytes));
    await_sending(task);
}

void host_settle(struct host *host)
{
    if (RARELY(host->world->costs))
        task_stay(host_task(host), host_task(host)->sender.busy_until_ns);
}
