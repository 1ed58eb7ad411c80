#include "viz/memory/translation.h"

#include <inttypes.h>

struct addresses {
    uint64_t local_base, peer_base, key_base;
    const char *key; /* where key_base came from */
};

#define TRANSLATABLE "address IS NOT NULL AND segment IS NOT NULL AND peer IN (SELECT pe FROM pes)"

/* A call that went wrong; or else an early one to a peer, best one whose address changes. */
static int64_t choose_op(const struct selection *selection)
{
    struct trace *trace = selection->trace;
    const char *among = sql_among(trace, "pe", &selection->pes);
    const char *sql =
        TRACE_FORMAT(trace,
                     "SELECT coalesce((SELECT id FROM ops WHERE id IN (SELECT op FROM findings)"
                     " AND %s AND " TRANSLATABLE "), (SELECT id FROM (SELECT * FROM window_ops"
                     " WHERE %s AND " TRANSLATABLE " LIMIT 1000)"
                     " ORDER BY peer = pe, remote_address IS NULL, remote_address = address, id))",
                     among, among);
    return TRACE_INTEGER(trace, sql);
}

static uint64_t base_of(struct trace *trace, int pe, int64_t segment)
{
    int64_t base =
        TRACE_INTEGER(trace, "SELECT base FROM segments WHERE pe = ? AND segment = ?", pe, segment);
    return base == -1 ? 0 : (uint64_t)base;
}

static void find_bases(const struct translation *translation, struct trace *trace,
                       struct addresses *addresses)
{
    addresses->local_base = base_of(trace, translation->pe, translation->operand.segment);
    addresses->peer_base = base_of(trace, translation->peer, translation->operand.segment);
    addresses->key_base = addresses->peer_base;
    addresses->key = "";
}

static bool read_call(struct translation *translation, struct trace *trace, int64_t op,
                      struct addresses *addresses)
{
    enum {
        PE,
        PEER,
        SEGMENT,
        ADDRESS,
        REMOTE,
        BYTES,
        START,
        LINE,
        COMPUTED
    };
    struct rows rows = TRACE_SELECT(trace,
                                    "SELECT pe, peer, segment, address, remote_address, bytes,"
                                    " start_ns, line, EXISTS (SELECT 1 FROM keys k WHERE"
                                    " event = 'computed' AND k.pe = o.pe AND k.peer = o.peer)"
                                    " FROM ops o WHERE id = ? AND " TRANSLATABLE,
                                    op);
    if (!rows_next(&rows))
        return false;
    translation->pe = (int)rows_integer(&rows, PE);
    translation->peer = (int)rows_integer(&rows, PEER);
    translation->operand.segment = rows_integer(&rows, SEGMENT);
    find_bases(translation, trace, addresses);
    uint64_t offset = (uint64_t)rows_integer(&rows, ADDRESS) - addresses->local_base;
    translation->operand.offset = (int64_t)offset;
    translation->operand.size_bytes = rows_integer(&rows, BYTES);
    translation->operand.time_ns = rows_integer(&rows, START);
    if (!rows_is_null(&rows, REMOTE) && translation->peer != translation->pe) {
        addresses->key_base = (uint64_t)rows_integer(&rows, REMOTE) - offset;
        addresses->key = rows_integer(&rows, COMPUTED) == 1 ? ", as assumed" : ", from its key";
    } else if (translation->peer != translation->pe) {
        text_add(&translation->verdict, "The call never got as far as using this address.");
    }
    text_format(&translation->heading, "PE %d: ", translation->pe);
    name_call(&translation->heading, trace, op);
    text_format(&translation->heading, " (op %" PRId64, op);
    if (!rows_is_null(&rows, LINE))
        text_format(&translation->heading, ", line %" PRId64, rows_integer(&rows, LINE));
    text_add(&translation->heading, ")");
    rows_close(&rows);
    return true;
}

static bool make_example(struct translation *translation, const struct selection *selection,
                         struct addresses *addresses)
{
    struct rows rows =
        TRACE_SELECT(selection->trace, "SELECT segment, offset, created_ns"
                                       " FROM objects WHERE segment IS NOT NULL ORDER BY offset");
    if (!rows_next(&rows))
        return false;
    const pe_list *asked = &selection->pes;
    translation->pe = asked->count > 0 ? asked->items[0] : 0;
    translation->peer =
        asked->count > 1 ? asked->items[1] : (translation->pe + 1) % selection->pe_count;
    translation->operand = (struct memory_range){rows_integer(&rows, 0), rows_integer(&rows, 1), 1,
                                                 rows_integer(&rows, 2)};
    rows_close(&rows);
    find_bases(translation, selection->trace, addresses);
    text_format(&translation->heading, "For example, from PE %d to PE %d", translation->pe,
                translation->peer);
    return true;
}

static void lay_out_steps(struct translation *translation, struct trace *trace,
                          const struct addresses *addresses)
{
    struct translation_step *steps = translation->steps;
    int pe = translation->pe;
    int peer = translation->peer;
    uint64_t offset = (uint64_t)translation->operand.offset;
    steps[0] = (struct translation_step){"", .value = addresses->local_base + offset};
    steps[1] = (struct translation_step){"-", .value = addresses->local_base};
    steps[2] = (struct translation_step){"=", .value = offset};
    steps[3] = (struct translation_step){"+", .value = addresses->key_base};
    steps[4] = (struct translation_step){"=", .value = addresses->key_base + offset};

    struct text segment = {0};
    name_segment(&segment, trace, pe, translation->operand.segment);
    const char *name = text_string(&segment);
    bool is_attached = addresses->key_base != addresses->peer_base &&
                       TRACE_INTEGER(trace,
                                     "SELECT id FROM keys WHERE event = 'attach' AND pe = ?"
                                     " AND peer = ? AND base = ?",
                                     pe, peer, (int64_t)addresses->key_base) >= 0;
    if (!name_memory(&steps[0].meaning, trace, translation->operand))
        text_add(&steps[0].meaning, "the address");
    text_format(&steps[0].meaning, " on PE %d", pe);
    text_format(&steps[1].meaning, "base of PE %d's %s segment", pe, name);
    text_add(&steps[2].meaning, "offset, the same on every PE");
    if (is_attached) {
        text_format(&steps[3].meaning, "where PE %d attached PE %d's %s", pe, peer, name);
        text_format(&steps[4].meaning, "the address at which PE %d reaches it directly", pe);
    } else {
        text_format(&steps[3].meaning, "base of PE %d's %s segment%s", peer, name, addresses->key);
        text_add(&steps[4].meaning, "remote address (rva)");
    }
    translation->misses = !is_attached && addresses->key_base != addresses->peer_base;
    if (translation->misses && addresses->peer_base == 0)
        text_format(&translation->verdict, "But PE %d has no such segment.", peer);
    else if (translation->misses)
        text_format(&translation->verdict,
                    "But PE %d's segment starts at %#" PRIx64 ", so this address misses.", peer,
                    addresses->peer_base);
    text_free(&segment);
}

struct translation translation_of(const struct selection *selection, int64_t op)
{
    struct trace *trace = selection->trace;
    struct translation translation = {0};
    struct addresses addresses = {0};
    translation.exists = read_call(&translation, trace, op ? op : choose_op(selection), &addresses);
    if (!translation.exists && op)
        problem_set(trace->problem, STATUS_BAD_INPUT,
                    "op %" PRId64
                    " %s; to list those with one, query \"SELECT id, pe, kind, symbol "
                    "FROM ops WHERE remote_address IS NOT NULL\"",
                    op,
                    TRACE_INTEGER(trace, "SELECT id FROM ops WHERE id = ?", op) < 0
                        ? "does not exist, so it has no address to translate"
                        : "has no address to translate");
    if (!translation.exists)
        translation.exists = make_example(&translation, selection, &addresses);
    if (translation.exists)
        lay_out_steps(&translation, trace, &addresses);
    return translation;
}

void translation_free(struct translation *translation)
{
    text_free(&translation->heading);
    text_free(&translation->verdict);
    for (int i = 0; i < TRANSLATION_STEPS; i++)
        text_free(&translation->steps[i].meaning);
}
