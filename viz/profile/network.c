/*
 * The busiest cards and links. A trace does not list them, but its messages and its machine's shape
 * say what crossed each. One is busy for its bytes over its bandwidth.
 */
#include "model/arithmetic.h"
#include "traces/kinds.h"
#include "traces/topology.h"
#include "viz/profile/ranking.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A link of its own from PE `from` to PE `to`, as every pair has on the ideal machine. */
#define HOP_PAIR ((enum hop_kind)(HOP_TORUS + 1))

struct carrier {
    struct hop hop;
    double bytes, messages;
};

typedef ARRAY(struct carrier) carrier_list;

struct network_tally {
    carrier_list cards, links, pairs;
    double bytes, messages; /* of the route that is being visited */
};

/* The trace has it as "96Gb/s" or "8Gib/s". 0 if it is unlimited. */
static uint64_t read_bandwidth(struct trace *trace, const char *key)
{
    static const char prefixes[] = "kMGT";
    char *unit;
    double value = strtod(trace_run_text(trace, key), &unit);
    const char *prefix = *unit ? strchr(prefixes, *unit == 'K' ? 'k' : *unit) : NULL;
    if (prefix)
        value *= pow(unit[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return value > 0 ? (uint64_t)fmin(value, MAX_BITS_PER_S) : 0;
}

static int read_bounded(struct trace *trace, const char *key, int least, int most)
{
    long value = strtol(trace_run_text(trace, key), NULL, 10);
    return value < least ? least : (int)smaller((uint64_t)value, (uint64_t)most);
}

static struct topology read_topology(const struct selection *selection)
{
    static const char *const names[] = {TOPOLOGY_NAMES};
    struct trace *trace = selection->trace;
    const char *name = trace_run_text(trace, "topology");
    return (struct topology){kind_named(name, names, COUNT_OF(names)) % COUNT_OF(names),
                             read_bounded(trace, "nodes", 1, selection->pe_count),
                             read_bounded(trace, "switch-nodes", 2, MAX_SWITCH_NODES),
                             read_bounded(trace, "taper", 1, MAX_SWITCH_NODES),
                             read_bounded(trace, "torus-dimensions", 1, MAX_TORUS_DIMENSIONS),
                             read_bandwidth(trace, "send-bandwidth"),
                             read_bandwidth(trace, "receive-bandwidth"),
                             read_bandwidth(trace, "link-bandwidth")};
}

static int compare_hops(const void *first, const void *second)
{
    const struct carrier *a = first, *b = second;
    return ORDER_OF(hop_number(a->hop), hop_number(b->hop));
}

/* Leaves one entry for each link. */
static void merge(carrier_list *list)
{
    if (list->count == 0)
        return;
    ARRAY_SORT(*list, compare_hops);
    struct carrier *last = list->items;
    for (size_t i = 1; i < list->count; i++) {
        if (compare_hops(last, &list->items[i]) != 0) {
            *++last = list->items[i];
            continue;
        }
        last->bytes += list->items[i].bytes;
        last->messages += list->items[i].messages;
    }
    list->count = (size_t)(last - list->items) + 1;
}

static void count_hop(void *context, struct hop hop)
{
    struct network_tally *tally = context;
    carrier_list *list = hop.kind == HOP_PAIR                              ? &tally->pairs
                         : hop.kind == HOP_SEND || hop.kind == HOP_RECEIVE ? &tally->cards
                                                                           : &tally->links;
    *ARRAY_PUSH(*list) = (struct carrier){hop, tally->bytes, tally->messages};
    /* Merging whenever the list is full keeps its size in proportion to the number of links. */
    if (list->count == list->capacity) {
        merge(list);
        list->capacity = larger(list->capacity, 2 * list->count);
        list->items = alloc_resize(list->items, list->capacity, sizeof *list->items);
    }
}

static double busy_ns(const struct carrier *carrier)
{
    return carrier->hop.bits_per_s > 0 ? carrier->bytes * 8e9 / (double)carrier->hop.bits_per_s : 0;
}

static int compare_loads(const void *first, const void *second)
{
    const struct carrier *a = first, *b = second;
    if (busy_ns(a) != busy_ns(b))
        return ORDER_OF(busy_ns(b), busy_ns(a));
    if (a->bytes != b->bytes)
        return ORDER_OF(b->bytes, a->bytes);
    return a->messages != b->messages ? ORDER_OF(b->messages, a->messages) : compare_hops(a, b);
}

static void name_hop(char *name, size_t size_bytes, struct hop hop)
{
    if (hop.kind == HOP_SEND || hop.kind == HOP_RECEIVE)
        snprintf(name, size_bytes, "node %d %s", hop.from, hop.kind == HOP_SEND ? "out" : "in");
    else if (hop.kind == HOP_UP || hop.kind == HOP_DOWN)
        snprintf(name, size_bytes, "switch %d.%d %s", hop.to, hop.from,
                 hop.kind == HOP_UP ? "up" : "down");
    else
        snprintf(name, size_bytes, "%s %d to %d", hop.kind == HOP_TORUS ? "node" : "PE", hop.from,
                 hop.to);
}

/* A bar is the time busy, or with no limit on bandwidth the bytes against the first's. */
static struct ranking rank(carrier_list *list, const char *title, int64_t span_ns)
{
    merge(list);
    struct ranking ranking = {title, .count = smaller(list->count, RANKING_LENGTH)};
    ARRAY_SORT(*list, compare_loads);
    for (size_t i = 0; i < ranking.count; i++) {
        const struct carrier *carrier = &list->items[i];
        struct ranked *entry = &ranking.entries[i];
        bool is_limited = carrier->hop.bits_per_s > 0;
        name_hop(entry->name, sizeof entry->name, carrier->hop);
        entry->share = is_limited ? busy_ns(carrier) / (double)span_ns
                                  : carrier->bytes / fmax(1, list->items->bytes);
        struct phrase busy = format_phrase(", %.0f%% busy", 100 * entry->share);
        snprintf(entry->amount, sizeof entry->amount, "%s, %s%s",
                 format_count((uint64_t)carrier->messages, "message").text,
                 format_size((uint64_t)fmax(0, fmin(carrier->bytes, 0x1p63))).text,
                 is_limited ? busy.text : "");
    }
    return ranking;
}

/* Of a message that is under way at the window's edge, only its share of the bytes counts. */
static struct rows select_pairs(const struct selection *selection, int64_t span_ns)
{
    struct trace *trace = selection->trace;
    const char *sql = TRACE_FORMAT(
        trace,
        "SELECT src, dst, a.node, b.node, total_bytes, total_messages FROM"
        " (SELECT src, dst, count(*) AS total_messages, total(bytes * coalesce(1.0 *"
        " max(0, min(delivered_ns, ?2) - max(sent_ns, ?1)) / (delivered_ns - sent_ns), 1))"
        " AS total_bytes FROM window_messages WHERE %s OR %s GROUP BY src, dst)"
        " JOIN pes a ON a.pe = src JOIN pes b ON b.pe = dst",
        sql_among(trace, "src", &selection->pes), sql_among(trace, "dst", &selection->pes));
    return TRACE_SELECT(trace, sql, selection->window.from_ns, selection->window.from_ns + span_ns);
}

void rankings_of_network(const struct selection *selection, int64_t span_ns, struct ranking *cards,
                         struct ranking *links)
{
    struct topology topology = read_topology(selection);
    uint64_t pair_bits_per_s = read_bandwidth(selection->trace, "bandwidth");
    struct network_tally tally = {0};
    struct rows pair = select_pairs(selection, span_ns);
    while (rows_next(&pair)) {
        int64_t from = rows_integer(&pair, 2), to = rows_integer(&pair, 3);
        tally.bytes = round(sqlite3_column_double(pair.statement, 4));
        tally.messages = (double)rows_integer(&pair, 5);
        count_hop(&tally, (struct hop){HOP_PAIR, (int)rows_integer(&pair, 0),
                                       (int)rows_integer(&pair, 1), pair_bits_per_s});
        if (from != to && from >= 0 && to >= 0 && from < topology.nodes && to < topology.nodes)
            topology_route(&topology, (int)from, (int)to, count_hop, &tally);
    }
    *cards = rank(&tally.cards, "Busiest cards", span_ns);
    *links = tally.links.count > 0 ? rank(&tally.links, "Busiest links", span_ns)
                                   : rank(&tally.pairs, "Busiest links, from PE to PE", span_ns);
    free(tally.cards.items);
    free(tally.links.items);
    free(tally.pairs.items);
}
