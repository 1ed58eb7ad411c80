/* The life of a message: made, sent, perhaps harmed, delivered, handled. */
#include "sim/core/network.h"

#include "sim/core/fabric.h"

static struct envelope *envelope_of(const struct message *message)
{
    return CONTAINER_OF(message, struct envelope, message);
}

const struct message *action_message(const struct action *action)
{
    return action->kind == ACTION_DELIVER ? &((const struct envelope *)action)->message : NULL;
}

bool action_allows(const struct action *action, enum move move)
{
    const struct message *message = action_message(action);
    if (move == MOVE_TAKE)
        return !action->held;
    if (move == MOVE_MARK)
        return true;
    if (move == MOVE_LINGER)
        return action->spin.is_aside && action->spin.place != 0;
    if (!message || message->channel != CHANNEL_OOB)
        return false;
    return move != MOVE_REFUSE ||
           (message->kind == MESSAGE_RKEY_REQ && !envelope_of(message)->refused);
}

inline struct message *host_message(struct host *host, enum message_kind kind, enum channel channel,
                                    int dst, uint64_t size_bytes)
{
    struct envelope *envelope = host_alloc(host, sizeof *envelope + size_bytes);
    struct message *message = &envelope->message;
    envelope->room_bytes = size_bytes;
    message->kind = kind;
    message->channel = channel;
    message->src = host_pe(host);
    message->dst = dst;
    message->segment = NONE;
    message->payload = size_bytes > 0 ? envelope->room : NULL;
    message->size_bytes = size_bytes;
    message->origin = host_origin(host);
    const struct envelope *handling = host->world->handling;
    if (handling && kind == MESSAGE_GET_REPLY)
        envelope->piece = handling->piece;
    if (handling)
        envelope->prompt = (struct prompt){true, handling->message.kind, handling->action.due_ns};
    return message;
}

static void tell(struct world *world, enum event_kind kind, const struct message *message, int pe)
{
    if (world_wants(world, kind))
        world_emit(world, &(struct event){kind, .message = message}, pe,
                   kind == EVENT_MESSAGE_SENT ? world_thread_number(world) : 0, message->origin);
}

static void discard(struct world *world, struct envelope *envelope)
{
    arena_free(&world->arena, envelope, sizeof *envelope + envelope->room_bytes);
}

static void lose(struct world *world, struct envelope *envelope, int fault_line)
{
    const struct message *message = &envelope->message;
    struct loss *loss = host_alloc(&world->hosts[message->src], sizeof *loss);
    *loss = (struct loss){world->losses,      message->kind, message->src,    message->dst,
                          message->origin.op, fault_line,    envelope->prompt};
    world->losses = loss;
    tell(world, EVENT_MESSAGE_LOST, message, message->dst);
    discard(world, envelope);
}

static void describe_for_chooser(struct world *world, struct envelope *envelope)
{
    const struct message *message = &envelope->message;
    /* The numbers of added kinds depend on which plug-ins have been loaded. */
    uint64_t kind = message->kind < MESSAGE_KIND_COUNT ? message->kind : MESSAGE_KIND_COUNT;
    uint64_t pair = ((uint64_t)message->src << 20 | (uint64_t)message->dst) << 8 | kind;
    envelope->action.name =
        mix_bits(~mix_bits(pair) + world->hosts[message->src].sent_counts[kind]++);
    /* All that these do on arrival is to let a waiting thread go on, unless a revocation waits too.
     */
    envelope->silent = message->channel == CHANNEL_RUNTIME ||
                       (message->channel == CHANNEL_RDMA && message->kind == MESSAGE_ACK &&
                        !world->settings->config.has_releases);
    world->step_acted = true;
}

/* Gives it its id, and counts it. */
static inline void announce(struct world *world, struct envelope *envelope)
{
    struct message *message = &envelope->message;
    struct run_result *result = &world->result;
    message->id = ++result->messages;
    result->message_counts[message->kind]++;
    result->message_bytes += message->size_bytes;
    if (RARELY(message->channel == CHANNEL_OOB || message->kind == MESSAGE_MODEX))
        result->key_wire_bytes += message->size_bytes;
    if (RARELY(world->chooser))
        describe_for_chooser(world, envelope);
    tell(world, EVENT_MESSAGE_SENT, message, message->src);
}

/* The copy travels just behind the original. */
static void duplicate(struct world *world, const struct envelope *original, int fault_line)
{
    size_t size_bytes = sizeof *original + original->room_bytes;
    struct envelope *copy =
        memcpy(host_alloc(&world->hosts[original->message.src], size_bytes), original, size_bytes);
    if (copy->message.payload)
        copy->message.payload = copy->room;
    copy->epoch += copy->message.channel != CHANNEL_RDMA;
    copy->refused = false;
    copy->message.is_duplicate = true;
    announce(world, copy);
    fault_tell(world, FAULT_DUPLICATE, fault_line, &copy->message);
    lane_hold(world, copy);
    world_plan(world, &copy->action, copy->silent);
}

inline void network_launch(struct world *world, struct envelope *envelope,
                           const struct fault *duplication)
{
    lane_hold(world, envelope);
    world_plan(world, &envelope->action, envelope->silent);
    if (RARELY(duplication))
        duplicate(world, envelope, duplication->line);
}

inline void host_send(struct host *host, struct message *message, struct order order)
{
    struct world *world = host->world;
    struct envelope *envelope = envelope_of(message);
    envelope->action.kind = ACTION_DELIVER;
    envelope->action.pe = message->dst;
    announce(world, envelope);
    envelope->action.due_ns = route_arrival_ns(host, message);
    if (order.lane)
        lane_enter(host, envelope, order);

    struct harm harm = {0};
    if (RARELY(world->settings->faults.count > 0)) {
        harm = faults_strike(world, envelope);
        envelope->action.due_ns = time_after(envelope->action.due_ns, harm.delay_ns);
    }
    if (harm.drop) {
        lose(world, envelope, harm.drop->line);
        return;
    }
    if (RARELY(world->costs))
        sender_send(host, envelope, order.lane, harm.duplicate);
    else
        network_launch(world, envelope, harm.duplicate);
}

void envelope_read_source(struct world *world, struct envelope *envelope)
{
    struct message *message = &envelope->message;
    host_use_buffer(&world->hosts[message->src], envelope->source, message->size_bytes,
                    BUFFER_SENT);
    memcpy(message->payload, envelope->source.bytes, message->size_bytes);
    envelope->source.bytes = NULL;
}

/* A timed run reads the source at once. A chooser's reads it last thing, and so can show both. */
void host_send_from(struct host *host, struct message *message, struct order order,
                    struct buffer source)
{
    envelope_of(message)->source = source;
    if (!host->world->chooser || !source.address || faults_need_payload(host->world, message))
        envelope_read_source(host->world, envelope_of(message));
    host_send(host, message, order);
}

inline void network_deliver(struct world *world, struct action *action)
{
    struct envelope *envelope = (struct envelope *)action;
    struct message *message = &envelope->message;
    struct host *target = &world->hosts[message->dst];
    if (RARELY(envelope->piece && envelope->piece->reads_first)) {
        piece_read(world, envelope);
        return;
    }
    if (RARELY(world->chooser))
        lane_leave(world, envelope, true);
    if (RARELY(target->crashed)) {
        lose(world, envelope, NONE);
        return;
    }
    if (RARELY(envelope->source.bytes))
        envelope_read_source(world, envelope);
    action->due_ns = world->now_ns;
    if (RARELY(world->digesting))
        digest_arrive(target, message, action->digest);
    tell(world, EVENT_MESSAGE_ARRIVED, message, message->dst);
    if (runtime_arrive(&target->runtime, message))
        host_want_progress(target);
}

void network_sabotage(struct world *world, struct action *action, enum move move)
{
    struct envelope *envelope = (struct envelope *)action;
    if (move == MOVE_DUPLICATE) {
        duplicate(world, envelope, 0);
    } else if (move == MOVE_REFUSE) {
        envelope->refused = true;
        action->digest = digest_learn(world, 0);
    } else {
        lane_leave(world, envelope, false);
        fault_tell(world, FAULT_DROP, 0, &envelope->message);
        lose(world, envelope, 0);
    }
}

inline void host_handle_begin(struct host *host, struct message *message)
{
    struct world *world = host->world;
    struct envelope *envelope = envelope_of(message);
    if (RARELY(world->digesting))
        digest_handle(host, message);
    envelope->outer = world->handling;
    envelope->outer_handler = world->handler;
    world->handling = envelope;
    world->handler = &message->origin;
    tell(world, EVENT_MESSAGE_HANDLED, message, message->dst);
}

inline void host_handle_end(struct host *host, struct message *message)
{
    struct world *world = host->world;
    struct envelope *envelope = envelope_of(message);
    world->handling = envelope->outer;
    world->handler = envelope->outer_handler;
    discard(world, envelope);
}
