/*
 * How messages share cards, links and memory, in a timed run on a machine that has such costs.
 *
 * The messages of one lane to one PE form a stream, which sends one packet at a time. A packet
 * joins the queue of every link on its route at once, and is through when the last of them has
 * served it. So a lone message moves at the speed of its slowest link, streams that meet take
 * turns, and no link rests while a packet waits for it. Latency comes on top, once for each
 * message.
 */
#include "sim/core/fabric.h"

#include "model/arithmetic.h"

/* Besides links, these serve one thing at a time. Their numbers follow those of hop_number. */
enum server {
    SERVER_COPIER = HOP_TORUS + 1, /* of a PE */
    SERVER_MEMORY,                 /* of a node */
    SERVER_CARD_ATOMICS,           /* of a node */
    SERVER_NODE_ATOMICS            /* of a PE */
};

/* Something on a route, and when it is next free. */
struct stage {
    uint64_t *free_ns;
    uint64_t bits_per_s;
};

struct packet_stream {
    struct action action; /* the time for its next packet, while it has any */
    struct sending *first, *last;
    uint64_t free_ns;
    uint64_t hops_ns;
    uint64_t *atomics_free_ns, atomic_ns;
    size_t stage_count;
    struct stage stages[];
};

/* Counts the stages of a route, and notes them once there is a stream to hold them. */
struct route_survey {
    struct host *host;
    struct packet_stream *stream;
    size_t stage_count;
    uint64_t hops_ns;
};

static uint64_t *free_time_of(struct host *host, uint64_t number)
{
    return table_obtain(host, &host->world->servers, number, sizeof(uint64_t));
}

static uint64_t server_number(enum server server, int place)
{
    return hop_number((struct hop){.kind = (enum hop_kind)server, .from = place});
}

static void add_stage(struct route_survey *survey, uint64_t number, uint64_t bits_per_s)
{
    if (bits_per_s > 0 && survey->stream)
        survey->stream->stages[survey->stage_count] =
            (struct stage){free_time_of(survey->host, number), bits_per_s};
    survey->stage_count += bits_per_s > 0;
}

static void add_hop(void *context, struct hop hop)
{
    struct route_survey *survey = context;
    add_stage(survey, hop_number(hop), hop.bits_per_s);
    if (hop.kind != HOP_SEND && hop.kind != HOP_RECEIVE)
        survey->hops_ns = time_after(survey->hops_ns, survey->host->world->costs->hop_latency_ns);
}

static struct route_survey survey_route(struct host *sender, int dst, uint32_t lane,
                                        struct packet_stream *stream)
{
    const struct settings *settings = sender->world->settings;
    struct route_survey survey = {.host = sender, .stream = stream};
    int from = config_node_of(&settings->config, host_pe(sender));
    int to = config_node_of(&settings->config, dst);
    if (from != to) {
        topology_route(&settings->topology, from, to, add_hop, &survey);
    } else {
        add_stage(&survey,
                  server_number(SERVER_COPIER, lane == LANE_FETCHED ? dst : host_pe(sender)),
                  settings->costs.copy_bits_per_s);
        add_stage(&survey, server_number(SERVER_MEMORY, from), settings->costs.memory_bits_per_s);
    }
    return survey;
}

static struct packet_stream *stream_to(struct host *sender, int dst, uint32_t lane)
{
    uint64_t key = (uint64_t)lane << 32 | (uint32_t)dst;
    struct packet_stream *stream = table_find(&sender->streams, key);
    if (stream)
        return stream;
    size_t count = survey_route(sender, dst, lane, NULL).stage_count;
    stream = table_create(sender, &sender->streams, key,
                          sizeof *stream + count * sizeof stream->stages[0]);
    stream->action = (struct action){.kind = ACTION_PACKET, .pe = host_pe(sender)};
    stream->stage_count = count;
    stream->hops_ns = survey_route(sender, dst, lane, stream).hops_ns;

    const struct costs *costs = sender->world->costs;
    bool near = runtime_shares_node(&sender->runtime, dst);
    int node = config_node_of(sender->runtime.config, dst);
    stream->atomic_ns = near ? costs->node_atomic_ns : costs->atomic_ns;
    stream->atomics_free_ns = free_time_of(sender, near ? server_number(SERVER_NODE_ATOMICS, dst)
                                                        : server_number(SERVER_CARD_ATOMICS, node));
    return stream;
}

/* Returns when it has been served. */
static uint64_t queue_for(uint64_t *free_ns, uint64_t from_ns, uint64_t duration_ns)
{
    return *free_ns = time_after(larger(*free_ns, from_ns), duration_ns);
}

/* Returns whether it was the last one. */
static bool send_packet(struct world *world, struct packet_stream *stream, struct sending *sending)
{
    uint64_t size_bytes = smaller(sending->left_bytes, world->costs->packet_bytes);
    if (stream->stage_count == 0)
        size_bytes = sending->left_bytes;
    sending->left_bytes -= size_bytes;
    stream->free_ns = world->now_ns;
    for (size_t i = 0; i < stream->stage_count; i++) {
        const struct stage *stage = &stream->stages[i];
        uint64_t duration_ns = transmission_ns(size_bytes, stage->bits_per_s);
        stream->free_ns =
            larger(stream->free_ns, queue_for(stage->free_ns, world->now_ns, duration_ns));
    }
    return sending->left_bytes == 0;
}

static void finish(struct world *world, struct packet_stream *stream, const struct sending *sending)
{
    struct envelope *envelope = sending->envelope;
    uint64_t through_ns = stream->free_ns;
    if (sending->task && sending->task->sender.sent_count == sending->number)
        sender_hear_sent(sending->task, through_ns);
    if (!envelope)
        return;
    if (envelope->message.kind == MESSAGE_ATOMIC)
        through_ns = queue_for(stream->atomics_free_ns, through_ns, stream->atomic_ns);
    envelope->action.due_ns =
        larger(envelope->action.due_ns,
               time_after(time_after(through_ns, stream->hops_ns), sending->flight_ns));
    network_launch(world, envelope, sending->duplicate);
}

static void plan_packet(struct world *world, struct packet_stream *stream)
{
    stream->action.due_ns = larger(stream->free_ns, stream->first->ready_ns);
    world_plan(world, &stream->action, false);
}

void fabric_send(struct host *sender, int dst, uint32_t lane, struct sending sending)
{
    struct world *world = sender->world;
    struct packet_stream *stream = stream_to(sender, dst, lane);
    bool is_idle = !stream->first;
    if (is_idle && larger(stream->free_ns, sending.ready_ns) <= world->now_ns &&
        send_packet(world, stream, &sending)) {
        finish(world, stream, &sending);
        return;
    }
    struct sending *kept = host_alloc(sender, sizeof *kept);
    *kept = sending;
    *(is_idle ? &stream->first : &stream->last->next) = kept;
    stream->last = kept;
    if (is_idle)
        plan_packet(world, stream);
}

void fabric_continue(struct world *world, struct action *action)
{
    struct packet_stream *stream = CONTAINER_OF(action, struct packet_stream, action);
    struct sending *sending = stream->first;
    if (send_packet(world, stream, sending)) {
        stream->first = sending->next;
        finish(world, stream, sending);
        arena_free(&world->arena, sending, sizeof *sending);
    }
    if (stream->first)
        plan_packet(world, stream);
}
