/*
 * When a message arrives: once its link is free, plus overhead, plus bytes / bandwidth, plus
 * latency, plus a seeded draw of jitter; and not before the messages that it must follow.
 */
#include "model/arithmetic.h"
#include "sim/core/network.h"

/* One direction between two PEs. It exists only if the settings make links differ or fill up. */
struct link_state {
    uint64_t latency_ns, free_ns;
};

/* For a search: the step in which a message of an epoch arrived. */
struct arrival {
    struct arrival *earlier;
    uint64_t epoch;
    struct request request;
    uint32_t step;
};

struct lane_state {
    struct table put_dues; /* under `races lenient`: when the last put to each address arrives */
    uint64_t strict_count;
    uint64_t epoch;                       /* the newest */
    uint64_t last_due_ns, earlier_due_ns; /* over all messages, and over earlier epochs' */
    struct arrival *arrivals;
};

static uint64_t route_key(int dst, uint32_t lane)
{
    return (uint64_t)lane << 32 | (uint32_t)dst;
}

static uint64_t usual_latency_ns(const struct host *sender, int dst)
{
    const struct settings *settings = sender->world->settings;
    bool near = RARELY(settings->config.nodes != settings->config.pes) &&
                runtime_shares_node(&sender->runtime, dst);
    return near ? settings->node_latency_ns : settings->latency_ns;
}

static struct link_state *link_to(struct host *sender, int dst)
{
    struct link_state *link = table_find(&sender->routes, route_key(dst, 0));
    if (link)
        return link;
    const struct settings *settings = sender->world->settings;
    link = table_obtain(sender, &sender->routes, route_key(dst, 0), sizeof *link);
    link->latency_ns = usual_latency_ns(sender, dst);
    for (size_t i = 0; i < settings->links.count; i++)
        if (settings->links.items[i].from == host_pe(sender) && settings->links.items[i].to == dst)
            link->latency_ns = settings->links.items[i].latency_ns;
    return link;
}

/* Rounded up to a whole nanosecond. It is a long division, so that 64 bits are enough. */
uint64_t transmission_ns(uint64_t size_bytes, uint64_t bits_per_s)
{
    if (bits_per_s == 0)
        return 0;
    if (size_bytes <= UINT32_MAX / 2)
        return smaller((size_bytes * 8 * 1000000000 + bits_per_s - 1) / bits_per_s, MAX_TIME_NS);
    uint64_t time = size_bytes * 8 / bits_per_s, rest = size_bytes * 8 % bits_per_s;
    for (uint64_t unit_ns = 1000000000; unit_ns > 1; unit_ns /= 1000) {
        if (time > MAX_TIME_NS / 1000)
            return MAX_TIME_NS;
        time = time * 1000 + rest * 1000 / bits_per_s;
        rest = rest * 1000 % bits_per_s;
    }
    return smaller(time + (rest > 0), MAX_TIME_NS);
}

static uint64_t arrival_over_link_ns(struct host *sender, const struct message *message)
{
    const struct settings *settings = sender->world->settings;
    struct link_state *link = link_to(sender, message->dst);
    uint64_t start_ns =
        time_after(larger(sender->world->now_ns, link->free_ns), settings->overhead_ns);
    link->free_ns =
        time_after(start_ns, transmission_ns(message->size_bytes, settings->bandwidth_bits_per_s));
    return time_after(link->free_ns, link->latency_ns);
}

inline uint64_t route_arrival_ns(struct host *sender, const struct message *message)
{
    const struct settings *settings = sender->world->settings;
    uint64_t time_ns =
        RARELY(sender->world->has_links)
            ? arrival_over_link_ns(sender, message)
            : time_after(sender->world->now_ns, usual_latency_ns(sender, message->dst));
    if (RARELY(settings->jitter_ns > 0))
        time_ns = time_after(time_ns, mix_bits(mix_bits(settings->seed) + message->id) %
                                          (settings->jitter_ns + 1));
    return time_ns;
}

uint64_t route_flight_ns(struct host *sender, int dst, uint64_t arrival_ns)
{
    const struct link_state *link = table_find(&sender->routes, route_key(dst, 0));
    return arrival_ns - (link ? link->free_ns : sender->world->now_ns);
}

inline void lane_enter(struct host *sender, struct envelope *envelope, struct order order)
{
    uint64_t key = route_key(envelope->message.dst, order.lane);
    envelope->lane = table_obtain(sender, &sender->routes, key, sizeof *envelope->lane);
    envelope->epoch = order.epoch;
    envelope->behind_serial = order.behind_serial;
    if (order.epoch == ORDER_STRICT) {
        /* The gaps are for duplicates. */
        envelope->epoch = ++envelope->lane->strict_count << 16;
        world_touch(sender->world, host_pe(sender), SPACE_LANE, key, key, TOUCH_WRITE);
    }
}

static struct envelope *in_lane(struct action *action, const struct lane_state *lane)
{
    struct envelope *envelope = (struct envelope *)action;
    return action->kind == ACTION_DELIVER && envelope->lane == lane ? envelope : NULL;
}

static uint64_t oldest_epoch(const struct agenda *agenda, const struct lane_state *lane)
{
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < agenda->options.count; i++) {
        const struct envelope *other = in_lane(agenda->options.items[i], lane);
        if (other)
            oldest = smaller(oldest, other->epoch);
    }
    return oldest;
}

/* What the idioms count on: a put's words land in order, and so do puts to one place. */
static bool idiom_orders(const struct request *earlier, const struct request *later)
{
    if (earlier->kind != TRANSFER_PUT || later->kind != TRANSFER_PUT)
        return false;
    if (earlier->serial == later->serial)
        return earlier->address < later->address;
    return earlier->serial < later->serial && earlier->address == later->address;
}

/* Besides what epochs say. */
static bool is_behind(const struct world *world, const struct envelope *envelope,
                      const struct request *other)
{
    return (envelope->behind_serial && other->serial == envelope->behind_serial) ||
           (world->settings->races == RACES_LENIENT && envelope->message.kind == MESSAGE_PUT &&
            idiom_orders(other, &envelope->message.request));
}

static bool is_held(const struct world *world, const struct envelope *envelope, uint64_t oldest)
{
    const struct agenda *agenda = &world->agenda;
    if (action_reads_source(&envelope->action))
        return false;
    bool may_be_behind = envelope->behind_serial || world->settings->races == RACES_LENIENT;
    for (size_t i = 0; may_be_behind && i < agenda->options.count; i++) {
        const struct envelope *other = in_lane(agenda->options.items[i], envelope->lane);
        if (other && is_behind(world, envelope, &other->message.request))
            return true;
    }
    return envelope->epoch > oldest;
}

uint64_t lane_count_ahead(const struct world *world, const struct envelope *envelope)
{
    uint64_t ahead = 0;
    for (size_t i = 0; envelope->lane && i < world->agenda.options.count; i++) {
        const struct envelope *other = in_lane(world->agenda.options.items[i], envelope->lane);
        ahead += other && (other->epoch < envelope->epoch ||
                           is_behind(world, envelope, &other->message.request));
    }
    return ahead;
}

inline void lane_hold(struct world *world, struct envelope *envelope)
{
    struct lane_state *lane = envelope->lane;
    if (!lane)
        return;
    if (envelope->epoch > lane->epoch) {
        lane->epoch = envelope->epoch;
        lane->earlier_due_ns = lane->last_due_ns;
    }
    envelope->action.due_ns = larger(envelope->action.due_ns, lane->earlier_due_ns);
    if (world->settings->races == RACES_LENIENT && envelope->message.kind == MESSAGE_PUT) {
        uint64_t *due_ns = table_obtain(&world->hosts[envelope->message.src], &lane->put_dues,
                                        envelope->message.request.address, sizeof *due_ns);
        *due_ns = envelope->action.due_ns = larger(envelope->action.due_ns, *due_ns);
        thread_assume(&world->hosts->tasks->thread, ASSUMES_IDIOMS);
        /* Such puts land as they were sent, so it matters which thread sends first. */
        uint64_t place =
            mix_bits(envelope->message.request.address) + (uint64_t)envelope->message.dst;
        world_touch(world, envelope->message.src, SPACE_LANE, place, place, TOUCH_WRITE);
    }
    lane->last_due_ns = larger(lane->last_due_ns, envelope->action.due_ns);
    if (world->chooser)
        envelope->action.held = is_held(world, envelope, oldest_epoch(&world->agenda, lane));
}

/* An arrival needs those of the epoch before it, which in turn needed all earlier ones. */
static void record_arrival(struct world *world, const struct envelope *envelope)
{
    const struct arrival *before = envelope->lane->arrivals;
    for (; before && before->epoch == envelope->epoch; before = before->earlier)
        if (is_behind(world, envelope, &before->request))
            step_add_cause(world, before->step);
    for (const struct arrival *same = before; same && same->epoch == before->epoch;
         same = same->earlier)
        step_add_cause(world, same->step);

    struct arrival *arrival = host_alloc(&world->hosts[envelope->message.src], sizeof *arrival);
    *arrival = (struct arrival){envelope->lane->arrivals, envelope->epoch,
                                envelope->message.request, world->step.index};
    envelope->lane->arrivals = arrival;
}

void lane_leave(struct world *world, const struct envelope *envelope, bool arrived)
{
    if (!envelope->lane)
        return;
    if (arrived && world->recording)
        record_arrival(world, envelope);
    uint64_t oldest = oldest_epoch(&world->agenda, envelope->lane);
    for (size_t i = 0; i < world->agenda.options.count; i++) {
        struct envelope *other = in_lane(world->agenda.options.items[i], envelope->lane);
        if (other)
            other->action.held = is_held(world, other, oldest);
    }
}
