/* The table of settings. A new one needs a field in settings.h and a row here, and nothing else. */
#include "sim/core/settings_table.h"

#include "model/memheap/allocator.h"
#include "model/mkey/protocol.h"
#include "model/transport.h"
#include "sim/core/additions.h"

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

#define WORD_CHOICES(function, ...)                                                            \
    static struct setting_choice function(size_t number)                                       \
    {                                                                                          \
        static const char *const words[] = {__VA_ARGS__};                                      \
        return (struct setting_choice){number < COUNT_OF(words) ? words[number] : NULL, NULL}; \
    }
#define MODULE_CHOICES(function, list)                                               \
    static struct setting_choice function(size_t number)                             \
    {                                                                                \
        return (struct setting_choice){(list)[number] ? (list)[number]->name : NULL, \
                                       (list)[number]};                              \
    }
#define AS_FLAW_NAME(constant, name, ...) name,

/* Words are in the order of their enums. */
WORD_CHOICES(exchange_choice, "allgather", "on-demand")
WORD_CHOICES(progress_choice, "manual", "async")
WORD_CHOICES(layout_choice, "aslr", "same", "random")
WORD_CHOICES(heap_base_choice, "fixed", "negotiated")
WORD_CHOICES(proposed_base_choice, "free", "taken")
WORD_CHOICES(context_keys_choice, "lazy", "eager")
WORD_CHOICES(single_copy_choice, "emulated", "cma", "xpmem")
WORD_CHOICES(races_choice, "on", "off", "strict", "lenient")
WORD_CHOICES(cures_choice, "on", "off")
WORD_CHOICES(placement_choice, "block", "round-robin")
WORD_CHOICES(topology_choice, TOPOLOGY_NAMES)
WORD_CHOICES(flaw_choice, "none", FLAWS(AS_FLAW_NAME))
MODULE_CHOICES(transport_choice, transports)
MODULE_CHOICES(protocol_choice, protocols)
MODULE_CHOICES(allocator_choice, allocators)

#define ROW(key, field, purpose, ...)                                                          \
    {                                                                                          \
        .name = (key), .offset = offsetof(struct settings, field),                             \
        .size_bytes = sizeof(__typeof__(((struct settings *)NULL)->field)), .help = (purpose), \
        __VA_ARGS__                                                                            \
    }
#define WORD(function) .type = SETTING_WORD, .choice = (function)
#define MODULE(function) .type = SETTING_MODULE, .choice = (function)
#define NUMBER(of, first, low, high) \
    .type = SETTING_NUMBER, .dimension = (of), .initial = (first), .least = (low), .most = (high)
#define COUNT(first, low, high) NUMBER(DIMENSION_COUNT, first, low, high)
#define SIZE(first, low, high) NUMBER(DIMENSION_SIZE, first, low, high)
#define TIME(first, low) NUMBER(DIMENSION_TIME, first, low, MAX_SETTING_NS)
#define BANDWIDTH NUMBER(DIMENSION_BANDWIDTH, 0, 1, MAX_BITS_PER_S), .zero_word = "unlimited"
#define MACHINE_ROW(...) ROW(__VA_ARGS__, .of_machine = true)

const struct setting settings_table[] = {
    ROW("title", title, "a heading for reports and pictures", .type = SETTING_TEXT),
    ROW("pes", config.pes, "how many PEs run", COUNT(2, 1, MAX_PES)),
    MACHINE_ROW("nodes", config.nodes, "how many nodes the PEs are spread over",
                COUNT(0, 1, MAX_PES), .derived = "one per PE; 1 for vader"),
    MACHINE_ROW("pes-per-node", pes_per_node, "the most on one node, unless nodes is given",
                COUNT(1, 1, MAX_PES)),
    MACHINE_ROW("placement", config.placement, "which PEs share a node", WORD(placement_choice)),
    ROW("transport", config.transport, "what moves puts, gets and atomics",
        MODULE(transport_choice)),
    ROW("exchange", config.exchange, "when PEs learn each other's keys", WORD(exchange_choice)),
    ROW("protocol", config.protocol, "the code that exchanges keys; or a C file of your own",
        MODULE(protocol_choice)),
    ROW("progress", progress, "manual: a PE handles messages only inside library calls",
        WORD(progress_choice)),
    ROW("races", races,
        "the race check; strict reports a put as a flag, and lenient accepts idioms",
        WORD(races_choice)),
    ROW("cures", cures, "off: a finding says what went wrong, but not how to mend it",
        WORD(cures_choice)),
    ROW("flaw", config.flaw, "a known bug to switch on; see `pgasim flaws`", WORD(flaw_choice)),

    ROW("layout", layout, "aslr: heap bases are equal and static bases differ; random: all differ",
        WORD(layout_choice)),
    ROW("heap-base", config.heap_base,
        "fixed: as layout says; negotiated: PE 0 proposes one at start-up", WORD(heap_base_choice)),
    ROW("proposed-base", plan.proposed_base,
        "negotiated: if it is taken on any other PE, all fall back on 0xff000000",
        WORD(proposed_base_choice)),
    ROW("allocator", config.allocator, "what hands out the symmetric heap",
        MODULE(allocator_choice)),
    ROW("heap-size", plan.heap_bytes, "the user's part of the heap, rounded up to 2MiB",
        SIZE(256 * MIB, 1, MAX_SEGMENT_BYTES)),
    ROW("device-size", plan.device_bytes, "the segment for `malloc ... hint device`; 0 for none",
        SIZE(0, 0, MAX_SEGMENT_BYTES)),
    ROW("max-segments", config.max_segments, "the room in a PE's segment table; Open MPI 4 has 8",
        COUNT(REFERENCE_SEGMENTS, REFERENCE_SEGMENTS, MAX_SEGMENTS)),
    /* The limit of max-segments counts the other segments too, so it is checked later. */
    ROW("static-segments", plan.static_count, "how many static segments a PE has",
        COUNT(1, 1, INT32_MAX), .derived = "1, or what the objects need"),
    ROW("static-size", plan.static_bytes, "the size of each static segment",
        SIZE(4 * KIB, 8, MAX_SEGMENT_BYTES), .derived = "4KiB, or what the objects need"),

    ROW("machine", machine,
        "sets the times below together: ideal, infiniband, ethernet, one-node or a file",
        .type = SETTING_TEXT, .derived = "ideal"),
    MACHINE_ROW("latency", latency_ns, "of a message between nodes", TIME(1000, 0)),
    MACHINE_ROW("node-latency", node_latency_ns, "of a message within a node", TIME(100, 0)),
    MACHINE_ROW("bandwidth", bandwidth_bits_per_s,
                "between each pair of PEs; Gb/s is bits and GB/s is bytes", BANDWIDTH),
    MACHINE_ROW("overhead", overhead_ns, "added to each message, while its sender goes on",
                TIME(0, 0)),
    MACHINE_ROW("jitter", jitter_ns, "each message is delayed by a draw from 0 to this",
                TIME(0, 0)),
    ROW("seed", seed, "fixes every random draw", COUNT(1, 0, UINT64_MAX)),

    MACHINE_ROW("send-overhead", costs.send_overhead_ns,
                "a PE is busy this long with each message to another node", TIME(0, 0)),
    MACHINE_ROW("node-overhead", costs.node_overhead_ns, "the same within a node", TIME(0, 0)),
    MACHINE_ROW("gap", costs.gap_ns, "the least time between a PE's messages to other nodes",
                TIME(0, 0)),
    MACHINE_ROW("send-bandwidth", topology.send_bits_per_s, "out of a node's card", BANDWIDTH),
    MACHINE_ROW("receive-bandwidth", topology.receive_bits_per_s, "into a node's card", BANDWIDTH),
    MACHINE_ROW("atomic-time", costs.atomic_ns, "a card serves one atomic in this time",
                TIME(0, 0)),
    MACHINE_ROW("node-atomic-time", costs.node_atomic_ns,
                "a PE's memory serves one atomic from its own node in this time", TIME(0, 0)),
    MACHINE_ROW("buffered-size", costs.buffered_bytes,
                "a larger blocking put returns only when its data has left",
                SIZE(8 * KIB, 0, MAX_SEGMENT_BYTES)),
    MACHINE_ROW("packet-size", costs.packet_bytes,
                "messages that share a link take turns of this size", SIZE(4 * KIB, 256, GIB)),
    MACHINE_ROW("copy-bandwidth", costs.copy_bits_per_s, "of one PE's copies within its node",
                BANDWIDTH),
    MACHINE_ROW("memory-bandwidth", costs.memory_bits_per_s, "of all copies within a node together",
                BANDWIDTH),
    MACHINE_ROW("topology", topology.kind, "how the cards are joined", WORD(topology_choice)),
    MACHINE_ROW("link-bandwidth", topology.link_bits_per_s,
                "fat-tree and torus: of one cable, each way", BANDWIDTH),
    MACHINE_ROW("hop-latency", costs.hop_latency_ns,
                "fat-tree and torus: added for each link between switches", TIME(0, 0)),
    MACHINE_ROW("switch-nodes", topology.switch_nodes,
                "fat-tree: the nodes, or switches, below one switch",
                COUNT(16, 2, MAX_SWITCH_NODES)),
    MACHINE_ROW("taper", topology.taper,
                "fat-tree: a switch has this many cables down for each one up",
                COUNT(1, 1, MAX_SWITCH_NODES)),
    MACHINE_ROW("torus-dimensions", topology.torus_dimensions,
                "torus: 1 is a ring; the sides are about equal", COUNT(2, 1, MAX_TORUS_DIMENSIONS)),
    MACHINE_ROW("work-rate", costs.work_per_us,
                "basic blocks, loads and stores that a C program does in 1us",
                COUNT(0, 1, 1000000000), .zero_word = "unlimited"),

    MACHINE_ROW("register-cost", config.register_cost_ns, "to register one key", TIME(0, 0)),
    MACHINE_ROW("unpack-cost", config.unpack_cost_ns, "to unpack one key", TIME(0, 0)),
    MACHINE_ROW("attach-cost", config.attach_cost_ns, "to attach one segment", TIME(0, 0)),
    ROW("key-length", config.key_bytes, "of a generic RDMA key; auto leaves it to the transport",
        SIZE(0, MIN_KEY_BYTES, MAX_KEY_BYTES), .zero_word = "auto"),
    ROW("receives", config.receive_count, "OOB receives that each PE keeps posted",
        COUNT(16, 1, 128)),
    ROW("receive-size", config.receive_bytes, "what one OOB receive holds",
        SIZE(4096, MIN_RECEIVE_BYTES, MIB)),
    ROW("key-timeout", config.key_timeout_ns,
        "hardened: the wait before the first retry; it doubles with each", TIME(1000000, 1),
        .derived = "1ms, or 20 times the slowest message"),
    ROW("key-retries", config.key_retries, "hardened: retries before a request fails",
        COUNT(5, 0, 30)),
    ROW("key-cache", config.key_cache_entries,
        "peers' keys that a PE keeps; the least recently used goes first", COUNT(0, 1, INT32_MAX),
        .zero_word = "unlimited"),

    ROW("context-keys", config.context_keys,
        "ucx: a context unpacks a key at its first use, or all keys when it is created",
        WORD(context_keys_choice)),
    ROW("max-outstanding", config.max_outstanding, "portals4: gets in flight from one PE",
        COUNT(8192, 1, INT32_MAX)),
    ROW("single-copy", config.single_copy, "vader: how a put or get is copied",
        WORD(single_copy_choice)),
    ROW("fragments-start", config.fragments_start, "fragments that a free list starts with",
        COUNT(8, 0, MIB)),
    ROW("fragments-grow", config.fragments_grow, "fragments that an empty free list gains",
        COUNT(64, 1, MIB)),
    ROW("fragments-max", config.fragments_max,
        "the most fragments of one free list; auto is 512 on vader", COUNT(0, 1, MIB),
        .zero_word = "auto"),
    ROW("fastbox-threshold", config.fastbox_threshold,
        "vader: which message to a peer sets up a fast box", COUNT(16, 1, INT32_MAX)),
    ROW("fastbox-size", config.fastbox_bytes, "vader: the ring of one fast box",
        SIZE(4 * KIB, MIN_FASTBOX_BYTES, 16 * MIB)),
    ROW("fastbox-max", config.fastbox_max, "vader: fast boxes that one PE may set up",
        COUNT(32, 0, MAX_PES)),
    ROW("pool-size", config.pool_bytes, "vader: each PE's memory for fragments and fast boxes",
        SIZE(4 * MIB, 64 * KIB, GIB)),

    ROW("max-steps", max_steps, "a run that takes more steps is a livelock",
        COUNT(20000000, 1, INT64_MAX),
        .derived = "20000000 + 2000 per PE; three times that with a machine's costs"),
    ROW("max-memory", max_memory_bytes,
        "for messages, private objects, malloc, the race check and bookkeeping",
        SIZE(8 * GIB, MIB, 1024 * GIB)),
    ROW("max-trace-size", max_trace_bytes, "a run whose trace outgrows this is stopped",
        SIZE(8 * GIB, KIB, 1024 * GIB)),
    {0},
};

const struct setting *setting_find_in(const struct setting *table, const char *name, size_t length)
{
    for (const struct setting *setting = table; setting && setting->name; setting++)
        if (spelling_matches(name, length, setting->name))
            return setting;
    return NULL;
}

const struct setting *setting_find(const char *name, size_t length)
{
    const struct setting *setting = setting_find_in(settings_table, name, length);
    return setting ? setting : additions_find_setting(name, length);
}

uint64_t setting_number(const struct setting *setting, const void *field)
{
    return setting->size_bytes == sizeof(uint64_t) ? *(const uint64_t *)field
                                                   : *(const unsigned *)field;
}

void settings_suggest(struct suggestion *suggestion)
{
    for (const struct setting *setting = settings_table; setting->name; setting++)
        suggestion_consider(suggestion, setting->name);
}

bool setting_is_per_pe(const struct setting *setting)
{
    /* A device segment on some PEs only would shift the numbers of their static segments. */
    return setting->offset - offsetof(struct settings, plan) < sizeof(struct memory_plan) &&
           setting->offset != offsetof(struct settings, plan.device_bytes);
}
