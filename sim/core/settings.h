/* Everything about a run that a scenario or the command line can set. */
#ifndef SIM_CORE_SETTINGS_H
#define SIM_CORE_SETTINGS_H

#include "model/config.h"
#include "model/memheap.h"
#include "traces/support/alloc.h"
#include "traces/topology.h"

enum {
    MAX_PES = 1 << 18,
    MAX_ADDED_SETTINGS = 16
};
/* Bounds that keep address and time arithmetic far from overflow. */
#define MAX_SEGMENT_BYTES ((uint64_t)64 << 30)
#define MAX_TIME_NS ((uint64_t)1 << 62)

enum progress {
    PROGRESS_MANUAL,
    PROGRESS_ASYNC
};
enum layout {
    LAYOUT_ASLR,
    LAYOUT_SAME,
    LAYOUT_RANDOM
};
enum races {
    RACES_ON,
    RACES_OFF,
    RACES_STRICT,
    RACES_LENIENT
};

enum cures {
    CURES_ON,
    CURES_OFF
};

/* `link A B latency T` */
struct link {
    int from, to;
    uint64_t latency_ns;
};

struct fault {
    enum fault_kind kind;
    enum message_kind message; /* drop, duplicate, corrupt, delay */
    int from, to;              /* the same four; NONE matches any PE */
    int pe;                    /* refuse, crash, attach, register */
    uint64_t nth;              /* 0: every match */
    uint64_t time_ns;          /* delay: by how much; crash: when */
    int64_t byte;              /* corrupt: the payload byte to invert, or NONE for the last */
    int line;
};

/* A PE whose memory differs from the rest. */
struct pe_plan {
    int pe;
    struct memory_plan plan;
};

/* What a machine charges besides latency. A time of 0 is free, and a rate of 0 is unlimited. */
struct costs {
    uint64_t send_overhead_ns, node_overhead_ns, gap_ns;
    uint64_t atomic_ns, node_atomic_ns;
    uint64_t hop_latency_ns;
    uint64_t copy_bits_per_s, memory_bits_per_s;
    uint64_t work_per_us;
    uint64_t buffered_bytes, packet_bytes;
};

struct settings {
    char *title;   /* or NULL */
    char *machine; /* as it was named */
    struct config config;
    struct memory_plan plan;
    ARRAY(struct pe_plan) pe_plans;
    enum progress progress;
    enum layout layout;
    enum races races;
    enum cures cures;

    uint64_t latency_ns, node_latency_ns, overhead_ns, jitter_ns;
    uint64_t bandwidth_bits_per_s; /* 0: unlimited */
    uint64_t seed;
    int pes_per_node;
    struct topology topology;
    struct costs costs;
    ARRAY(struct link) links;
    ARRAY(struct fault) faults;

    uint64_t max_steps;        /* a run that takes more is a livelock */
    uint64_t max_memory_bytes; /* for messages and the runtime's bookkeeping */
    uint64_t max_trace_bytes;

    const struct setting *added; /* the rows that the protocol adds, or NULL */
    uint64_t added_values[MAX_ADDED_SETTINGS];

    /* NULL, or what the times and max_steps would be with no machine. Nothing else in it counts. */
    struct settings *untimed;
};

/* Whether anything takes time that takes none on `ideal`, and is no plain delay. */
static inline bool settings_have_costs(const struct settings *settings)
{
    const struct costs *costs = &settings->costs;
    const struct topology *topology = &settings->topology;
    return costs->send_overhead_ns || costs->node_overhead_ns || costs->gap_ns ||
           costs->atomic_ns || costs->node_atomic_ns || costs->hop_latency_ns ||
           costs->copy_bits_per_s || costs->memory_bits_per_s || costs->work_per_us ||
           topology->send_bits_per_s || topology->receive_bits_per_s || topology->link_bits_per_s;
}

static inline const struct memory_plan *settings_plan_of(const struct settings *settings, int pe)
{
    for (size_t i = 0; i < settings->pe_plans.count; i++)
        if (settings->pe_plans.items[i].pe == pe)
            return &settings->pe_plans.items[i].plan;
    return &settings->plan;
}

#endif
