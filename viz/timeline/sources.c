#include "viz/timeline/sources.h"

#include "traces/imported.h"
#include "viz/names.h"

#include <ctype.h>
#include <inttypes.h>

/* Gives away the text's bytes, made printable. */
static char *take(struct text *text)
{
    struct text printable = {0};
    text_add_printable(&printable, text_string(text));
    text_free(text);
    return printable.bytes;
}

__attribute__((format(printf, 1, 2))) static char *phrase_of(const char *format, ...)
{
    struct text text = {0};
    WITH_ARGUMENTS(format, text_vformat(&text, format, arguments));
    return take(&text);
}

/* Reads a seq and, from the next column, a time. */
static struct instant read_stamp(const struct rows *row, int column)
{
    return (struct instant){rows_integer(row, column), rows_integer(row, column + 1)};
}

static uint64_t duration_ns(const struct timeline_item *item, enum phase last)
{
    return (uint64_t)item->at[last].time_ns - (uint64_t)item->at[last - 1].time_ns;
}

static void add_message_name(struct text *words, const struct rows *row, int column)
{
    bool is_wire_type = message_kind_is_protocol(ROWS_KIND(row, column, message_kind_names));
    for (const char *kind = rows_text(row, column); *kind; kind++)
        text_format(words, "%c",
                    is_wire_type ? toupper((unsigned char)*kind) : (*kind == '_' ? ' ' : *kind));
}

static bool describe_op(const struct selection *selection, const struct rows *row,
                        struct timeline_item *item, struct text *words)
{
    enum {
        END_SEQ = COLUMN_OWN,
        END_NS,
        FETCHED,
        BYTES,
        LINE,
        IS_HIT,
        IS_COLLECTIVE
    };
    if (selection->folds_end && ROWS_KIND(row, COLUMN_WORD, call_kind_names) == CALL_FINALIZE) {
        item->look = LOOK_ASIDE;
        item->folded = !rows_is_null(row, END_SEQ);
        text_add(words, "finalize");
        return true;
    }
    item->look = LOOK_CALL;
    item->at[PHASE_END] = read_stamp(row, END_SEQ);
    name_call(words, selection->trace, item->id);
    if (!rows_is_null(row, LINE))
        item->detail = phrase_of("line %" PRId64 "%s", rows_integer(row, LINE),
                                 rows_integer(row, IS_HIT) == 1 ? ", cache hit" : "");
    if (selection->folds_collectives && rows_integer(row, IS_COLLECTIVE) == 1) {
        item->look = LOOK_FOLDED;
        return true;
    }

    struct text outcome = {0};
    bool took_time = item->at[PHASE_END].seq != NEVER && duration_ns(item, PHASE_END) > 0;
    item->fetches = !rows_is_null(row, FETCHED) && item->at[PHASE_END].seq != NEVER;
    if (item->fetches) {
        text_add(&outcome, "got ");
        name_value(&outcome, selection->trace, item->id, rows_integer(row, FETCHED),
                   rows_integer(row, BYTES));
        text_add(&outcome, took_time ? " after " : "");
    } else if (took_time) {
        text_format(&outcome, "%s took ", rows_text(row, COLUMN_WORD));
    }
    if (took_time)
        text_add(&outcome, format_time(duration_ns(item, PHASE_END)).text);
    item->words[PHASE_END] = take(&outcome);
    return true;
}

static bool describe_message(const struct selection *selection, const struct rows *row,
                             struct timeline_item *item, struct text *words)
{
    enum {
        ARRIVED = COLUMN_OWN,
        HANDLED = ARRIVED + 2,
        DST = HANDLED + 2,
        TARGET_THREAD,
        BYTES,
        CHANNEL,
        LOST
    };
    (void)selection;
    item->look = look_of_message(ROWS_KIND(row, COLUMN_WORD, message_kind_names));
    item->peer = (int)rows_integer(row, DST);
    item->peer_thread = (int)rows_integer(row, TARGET_THREAD);
    item->at[PHASE_END] = read_stamp(row, ARRIVED);
    item->lost = rows_integer(row, LOST) == 1;
    add_message_name(words, row, COLUMN_WORD);
    uint64_t size_bytes = (uint64_t)rows_integer(row, BYTES);
    item->detail = size_bytes > 0
                       ? phrase_of("%s, %s", format_size(size_bytes).text, rows_text(row, CHANNEL))
                       : phrase_of("%s", rows_text(row, CHANNEL));

    /* That a barrier's message comes before its receiver is ready is no news. */
    struct instant handled = read_stamp(row, HANDLED);
    item->unhandled = item->at[PHASE_END].seq != NEVER && item->look != LOOK_COLLECTIVE &&
                      (handled.seq == NEVER || handled.time_ns > item->at[PHASE_END].time_ns);
    /* Of several that arrive together, each is drawn beside what it brings about. */
    if (!item->unhandled && item->look != LOOK_COLLECTIVE && item->at[PHASE_END].seq != NEVER)
        item->at[PHASE_END] = handled;
    if (item->unhandled && handled.seq != NEVER) {
        item->at[PHASE_HANDLED] = handled;
        item->words[PHASE_HANDLED] = phrase_of("handles %s, %s late", text_string(words),
                                               format_time(duration_ns(item, PHASE_HANDLED)).text);
    }
    if (ROWS_KIND(row, CHANNEL, channel_names) == CHANNEL_FASTBOX)
        text_add(words, " by fast box");
    return item->peer != NOBODY;
}

static bool describe_standstill(const struct selection *selection, const struct rows *row,
                                struct timeline_item *item, struct text *words)
{
    enum {
        END_SEQ = COLUMN_OWN,
        END_NS,
        PEER,
        HUNG
    };
    (void)selection;
    enum wait_reason reason = ROWS_KIND(row, COLUMN_WORD, wait_reason_names);
    item->look = look_of_wait(reason);
    item->at[PHASE_END] = read_stamp(row, END_SEQ);
    describe_wait(words, reason, (int)rows_integer(row, PEER));
    if (item->at[PHASE_END].seq == NEVER) {
        text_add(words, rows_integer(row, HUNG) == 1 ? " for ever" : "");
        return true;
    }
    if (item->look == LOOK_COMPUTE || item->look == LOOK_COST)
        text_format(words, " for %s", format_time(duration_ns(item, PHASE_END)).text);
    return duration_ns(item, PHASE_END) > 0 || reason == WAIT_MUTEX;
}

/* In a pattern, $P is the peer, $S the segment, $M the message, $N a number and $B a size. */
static const struct {
    const char *pattern;
    bool is_routine; /* it is shown only on request, or in a run that went wrong */
    bool names_kind; /* of the key, unless that is generic */
} key_wordings[KEY_EVENT_COUNT + 1] = {
    [KEY_REGISTER] = {"registers its $S key", .names_kind = true},
    [KEY_PACK] = {"packs its $S key", .names_kind = true},
    [KEY_MISS] = {"cache miss: $P's $S key", .names_kind = true},
    [KEY_PUBLISH] = {"publishes an empty entry for $P", .is_routine = true},
    [KEY_UNPACK] = {"caches $P's $S key", .names_kind = true},
    [KEY_ATTACH] = {.pattern = "attaches $P's $S"},
    [KEY_COMPUTED] = {.pattern = "computes $P's $S key"},
    [KEY_BIND] = {"binds $P's $S key to context $N", .is_routine = true, .names_kind = true},
    [KEY_DEREGISTER] = {"withdraws its $S key", .names_kind = true},
    [KEY_DETACH] = {.pattern = "detaches $P's $S"},
    [KEY_FREE] = {"forgets $P's $S key", .names_kind = true},
    [KEY_EVICT] = {.pattern = "evicts $P's $S key"},
    [KEY_REVOKE] = {.pattern = "gives up $P's $S key"},
    [KEY_RELEASE] = {"begins to release its $S", .is_routine = true},
    [KEY_REQUEST] = {"opens a request to $P", .is_routine = true},
    [KEY_SETTLE] = {"closes the request to $P", .is_routine = true},
};

static const char *const mark_wordings[MARK_COUNT + 1] = {
    [MARK_LOCAL_COPY] = "copies $B directly",
    [MARK_FASTBOX_SETUP] = "sets up a $B fast box to $P",
    [MARK_FASTBOX_WRAP] = "the fast box wraps around",
    [MARK_PENDING] = "fast box full: $N queued",
    [MARK_LIST_GROWN] = "makes more $B fragments",
    [MARK_OUTSTANDING] = "slots in use: $N",
    [MARK_NESTED] = "the handler is $N deep",
    [MARK_TRUNCATED] = "$B do not fit the receive",
    [MARK_UNREADABLE] = "cannot read a message of $B",
};

static const char *const fault_wordings[FAULT_KIND_COUNT + 1] = {
    [FAULT_DROP] = "$M is dropped",
    [FAULT_DUPLICATE] = "$M is duplicated",
    [FAULT_CORRUPT] = "$M is corrupted",
    [FAULT_DELAY] = "$M is delayed",
    [FAULT_REFUSE] = "refuses the request",
    [FAULT_CRASH] = "crashes",
    [FAULT_ATTACH] = "attaching fails",
    [FAULT_REGISTER] = "registering fails",
    [FAULT_TIMEOUT] = "a time-out fires early",
};

/* The own columns of keys, marks and faults. */
enum {
    FACT_PEER = COLUMN_OWN,
    FACT_AMOUNT,
    FACT_SUBJECT, /* a key's segment, or the kind of message that a fault struck */
    FACT_EXTRA
};

/* Fills in a pattern. A kind that has none is shown by its name. */
static void add_wording(struct text *words, const char *pattern, const struct rows *row)
{
    if (!pattern)
        text_add(words, rows_text(row, COLUMN_WORD));
    for (const char *rest = pattern; rest && *rest; rest++) {
        if (*rest != '$')
            text_add_bytes(words, rest, 1);
        else if (*++rest == 'P')
            text_format(words, "PE %" PRId64, rows_integer(row, FACT_PEER));
        else if (*rest == 'N')
            text_format(words, "%" PRId64, rows_integer(row, FACT_AMOUNT));
        else if (*rest == 'B')
            text_add(words, format_size((uint64_t)rows_integer(row, FACT_AMOUNT)).text);
        else if (*rest == 'M')
            add_message_name(words, row, FACT_SUBJECT);
        else
            name_segment(words, row->trace, rows_integer(row, COLUMN_PE),
                         rows_integer(row, FACT_SUBJECT));
    }
}

static bool describe_key(const struct selection *selection, const struct rows *row,
                         struct timeline_item *item, struct text *words)
{
    item->look = LOOK_KEY;
    enum key_event event = ROWS_KIND(row, COLUMN_WORD, key_event_names);
    add_wording(words, key_wordings[event].pattern, row);
    if (key_wordings[event].names_kind && !rows_is_null(row, FACT_EXTRA) &&
        ROWS_KIND(row, FACT_EXTRA, mkey_kind_names) != MKEY_GENERIC)
        text_format(words, " (%s)", rows_text(row, FACT_EXTRA));
    if (!key_wordings[event].is_routine || selection_names(selection, rows_text(row, COLUMN_WORD)))
        return true;
    if (event == KEY_BIND)
        return rows_integer(row, FACT_AMOUNT) > 0;
    return event == KEY_PUBLISH && TRACE_INTEGER(row->trace, "SELECT max(id) FROM findings") > 0;
}

static bool describe_mark(const struct selection *selection, const struct rows *row,
                          struct timeline_item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_ASIDE;
    enum mark mark = ROWS_KIND(row, COLUMN_WORD, mark_names);
    add_wording(words, mark_wordings[mark], row);
    if (mark == MARK_LOCAL_COPY && !rows_is_null(row, FACT_PEER)) {
        item->look = LOOK_LOCAL_COPY;
        item->peer = (int)rows_integer(row, FACT_PEER);
        item->inward = rows_integer(row, FACT_EXTRA) == 1;
    }
    return true;
}

static bool describe_fault(const struct selection *selection, const struct rows *row,
                           struct timeline_item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_FAULT;
    enum fault_kind kind = ROWS_KIND(row, COLUMN_WORD, fault_kind_names);
    item->fatal = kind == FAULT_CRASH;
    text_add(words, "fault: ");
    add_wording(words, fault_wordings[kind], row);
    if (!rows_is_null(row, FACT_EXTRA))
        item->detail = phrase_of("line %" PRId64, rows_integer(row, FACT_EXTRA));
    return true;
}

static bool describe_store(const struct selection *selection, const struct rows *row,
                           struct timeline_item *item, struct text *words)
{
    enum {
        SEGMENT = COLUMN_OWN,
        OFFSET,
        BYTES,
        VALUE
    };
    struct memory_range stretch = {rows_integer(row, SEGMENT), rows_integer(row, OFFSET),
                                   rows_integer(row, BYTES), item->at->time_ns};
    item->look = LOOK_STORE;
    if (!name_memory(words, selection->trace, stretch)) {
        name_segment(words, selection->trace, item->pe, stretch.segment);
        text_format(words, "+%#" PRIx64, (uint64_t)stretch.offset);
    }
    if (stretch.size_bytes > 8) {
        text_format(words, " gets %s", format_size((uint64_t)stretch.size_bytes).text);
    } else {
        text_add(words, " = ");
        name_stored_value(words, selection->trace, rows_integer(row, COLUMN_OP),
                          rows_integer(row, VALUE), stretch);
    }
    return true;
}

/* For rows whose words the query has already put together. */
static bool describe_plainly(const struct selection *selection, const struct rows *row,
                             struct timeline_item *item, struct text *words)
{
    (void)selection;
    item->look = item->kind == ITEM_TRANSITION ? LOOK_ASIDE : LOOK_OUTPUT;
    text_add(words, rows_text(row, COLUMN_OWN));
    return true;
}

static bool describe_note(const struct selection *selection, const struct rows *row,
                          struct timeline_item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_OUTPUT;
    text_add(words, "note");
    item->caption = phrase_of("%s", rows_text(row, COLUMN_OWN));
    return item->caption != NULL;
}

static bool describe_finding(const struct selection *selection, const struct rows *row,
                             struct timeline_item *item, struct text *words)
{
    enum {
        MESSAGE = COLUMN_OWN,
        LINE
    };
    item->look = LOOK_FINDING;
    text_add(words, rows_text(row, COLUMN_WORD));
    struct text caption = {0};
    text_add(&caption, text_string(words));
    if (!trace_is_imported(selection->trace))
        text_format(&caption, " at %s", format_time((uint64_t)item->at->time_ns).text);
    if (!rows_is_null(row, LINE))
        text_format(&caption, ", line %" PRId64, rows_integer(row, LINE));
    text_format(&caption, ": %s", rows_text(row, MESSAGE));
    item->caption = take(&caption);
    return true;
}

/* Work that a PE does for its own call belongs to the thread that made the call. */
#define THREAD_ON(pe) "(SELECT thread FROM ops WHERE id = t.op AND pe = t." pe ")"
#define SRC_THREAD THREAD_ON("src")
#define DST_THREAD THREAD_ON("dst")
#define TIME_THREAD_OP "time_ns, " THREAD_ON("pe") ", op"

#define FETCHES                                                                  \
    "(kind IN ('get', 'wait') OR kind = 'atomic' AND detail NOT LIKE '%nbi' AND" \
    " (detail LIKE '%fetch%' OR detail LIKE '%swap%' OR substr(detail, -4) IN ('fadd', 'finc')))"
#define DROPPED "id IN (SELECT message FROM faults WHERE kind = 'drop')"
#define TO_THE_DEAD "dst IN (SELECT pe FROM faults WHERE kind = 'crash')"

const struct item_source sources[ITEM_KIND_COUNT] = {
    [ITEM_OP] = {"op", "op", "ops", .word = "kind",
                 .columns = "start_ns, thread, id, end_seq, end_ns,"
                            " iif(bytes <= 8 AND " FETCHES
                            ", value, NULL), bytes, line, key = 'hit', " SQL_IS_FOLDABLE_COLLECTIVE,
                 .last_seq = "end_seq", .foldable = "iif(t.kind = 'init', t.id, NULL)",
                 .describe = describe_op},
    [ITEM_MESSAGE] = {"message", "message", "messages", .word = "kind",
                      .columns = "sent_ns, " SRC_THREAD ", op, delivered_seq, delivered_ns,"
                                 " handled_seq, handled_ns, dst, " DST_THREAD ", bytes, channel,"
                                 " delivered_ns IS NULL AND (" DROPPED " OR " TO_THE_DEAD ")",
                      .last_seq = "iif(delivered_seq IS NULL AND " DROPPED ", seq, handled_seq)",
                      .foldable = "t.op", .describe = describe_message},
    [ITEM_WAIT] = {"wait", "wait", "waits", .word = "reason",
                   .columns = "start_ns, thread, op, end_seq, end_ns, peer,"
                              " EXISTS (SELECT 1 FROM findings WHERE kind = 'deadlock')"
                              " AND pe NOT IN (SELECT pe FROM faults WHERE kind = 'crash')",
                   .last_seq = "end_seq",
                   .foldable =
                       "iif(t.end_ns IS NULL AND EXISTS (SELECT 1 FROM blocked), NULL, t.op)",
                   .describe = describe_standstill},
    [ITEM_KEY] = {"key", "key", "keys", .word = "event",
                  .columns = TIME_THREAD_OP ", peer, context, segment, kind", .foldable = "t.op",
                  .describe = describe_key},
    [ITEM_STORE] = {"store", "store", "stores",
                    .columns = TIME_THREAD_OP ", segment, offset, bytes, value", .foldable = "t.op",
                    .describe = describe_store},
    [ITEM_MARK] = {"mark", "mark", "marks", .word = "kind",
                   .columns = TIME_THREAD_OP ", peer, amount, NULL, " SQL_COPY_IS_INWARD,
                   .foldable = "t.op", .describe = describe_mark},
    [ITEM_TRANSITION] = {"transition", "state", "transitions",
                         .columns = TIME_THREAD_OP
                         ", printf('%s: %s -> %s', machine, from_state, to_state)",
                         .foldable = "t.op", .describe = describe_plainly},
    [ITEM_FAULT] = {"fault", "fault", "faults", .word = "kind",
                    .columns = "time_ns, 0, NULL, NULL, NULL,"
                               " (SELECT kind FROM messages WHERE id = t.message), line",
                    .describe = describe_fault},
    [ITEM_NOTE] = {"note", "note", "notes", .columns = "time_ns, thread, NULL, text",
                   .describe = describe_note},
    [ITEM_OUTPUT] = {"output", "output", "output",
                     .columns = "time_ns, thread, NULL, printf('prints \"%s\"', text)",
                     .describe = describe_plainly},
    [ITEM_OBSERVATION] = {"observation", "output", "observations",
                          .columns = "time_ns, 0, NULL, printf('observes %s = %d', name, value)",
                          .describe = describe_plainly},
    [ITEM_FINDING] = {"finding", "finding", "findings", .word = "kind",
                      .columns = TIME_THREAD_OP ", message, line", .describe = describe_finding},
};
