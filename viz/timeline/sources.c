#include "viz/timeline/sources.h"

#include "viz/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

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
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return take(&text);
}

static bool word_is(const struct rows *row, const char *word)
{
    return strcmp(rows_text(row, COLUMN_WORD), word) == 0;
}

/* Reads a seq and, from the next column, a time. */
static struct stamp read_stamp(const struct rows *row, int column)
{
    return (struct stamp){rows_integer(row, column), rows_integer(row, column + 1)};
}

static uint64_t duration_ns(const struct item *item, enum phase last)
{
    return (uint64_t)item->at[last].time_ns - (uint64_t)item->at[last - 1].time_ns;
}

static void add_message_name(struct text *words, const char *kind)
{
    bool is_wire_type = string_starts_with(kind, "rkey");
    for (; *kind; kind++)
        text_format(words, "%c",
                    is_wire_type ? toupper((unsigned char)*kind) : (*kind == '_' ? ' ' : *kind));
}

static bool describe_op(const struct selection *selection, const struct rows *row,
                        struct item *item, struct text *words)
{
    enum {
        END_SEQ = COLUMN_OWN,
        END_NS,
        FETCHED,
        BYTES,
        LINE,
        IS_HIT
    };
    if (selection->folds_end && word_is(row, "finalize")) {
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
                             struct item *item, struct text *words)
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
    item->look = look_of_message(rows_text(row, COLUMN_WORD));
    item->peer = (int)rows_integer(row, DST);
    item->peer_thread = (int)rows_integer(row, TARGET_THREAD);
    item->at[PHASE_END] = read_stamp(row, ARRIVED);
    item->lost = rows_integer(row, LOST) == 1;
    add_message_name(words, rows_text(row, COLUMN_WORD));
    uint64_t size_bytes = (uint64_t)rows_integer(row, BYTES);
    item->detail = size_bytes > 0
                       ? phrase_of("%s, %s", format_size(size_bytes).text, rows_text(row, CHANNEL))
                       : phrase_of("%s", rows_text(row, CHANNEL));

    /* That a barrier's message comes before its receiver is ready is no news. */
    struct stamp handled = read_stamp(row, HANDLED);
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
    if (strcmp(rows_text(row, CHANNEL), "fastbox") == 0)
        text_add(words, " by fast box");
    return item->peer != NOBODY;
}

static bool describe_standstill(const struct selection *selection, const struct rows *row,
                                struct item *item, struct text *words)
{
    enum {
        END_SEQ = COLUMN_OWN,
        END_NS,
        PEER,
        HUNG
    };
    (void)selection;
    item->look = look_of_wait(rows_text(row, COLUMN_WORD));
    item->at[PHASE_END] = read_stamp(row, END_SEQ);
    describe_wait(words, rows_text(row, COLUMN_WORD), (int)rows_integer(row, PEER));
    if (item->at[PHASE_END].seq == NEVER) {
        text_add(words, rows_integer(row, HUNG) == 1 ? " for ever" : "");
        return true;
    }
    if (item->look == LOOK_COMPUTE || item->look == LOOK_COST)
        text_format(words, " for %s", format_time(duration_ns(item, PHASE_END)).text);
    return duration_ns(item, PHASE_END) > 0 || word_is(row, "mutex");
}

/* In a pattern, $P is the peer, $S the segment, $M the message, $N a number and $B a size. */
struct wording {
    const char *word, *pattern;
    bool is_routine; /* it is shown only on request, or in a run that went wrong */
};

static const struct wording key_wordings[] = {
    {"register", "registers its $S key", false},
    {"pack", "packs its $S key", false},
    {"miss", "cache miss: $P's $S key", false},
    {"publish", "publishes an empty entry for $P", true},
    {"unpack", "caches $P's $S key", false},
    {"attach", "attaches $P's $S", false},
    {"computed", "computes $P's $S key", false},
    {"bind", "binds $P's $S key to context $N", true},
    {"deregister", "withdraws its $S key", false},
    {"detach", "detaches $P's $S", false},
    {"free", "forgets $P's $S key", false},
    {"request", "opens a request to $P", true},
    {"settle", "closes the request to $P", true},
    {NULL, NULL, false},
};

static const struct wording mark_wordings[] = {
    {"local_copy", "copies $B directly", false},
    {"fastbox_setup", "sets up a $B fast box to $P", false},
    {"fastbox_wrap", "the fast box wraps around", false},
    {"pending", "fast box full: $N queued", false},
    {"list_grown", "makes more $B fragments", false},
    {"outstanding", "slots in use: $N", false},
    {"nested", "the handler is $N deep", false},
    {"truncated", "$B do not fit the receive", false},
    {"unreadable", "cannot read a message of $B", false},
    {NULL, NULL, false},
};

static const struct wording fault_wordings[] = {
    {"drop", "$M is dropped", false},
    {"duplicate", "$M is duplicated", false},
    {"corrupt", "$M is corrupted", false},
    {"delay", "$M is delayed", false},
    {"refuse", "refuses the request", false},
    {"crash", "crashes", false},
    {"attach", "attaching fails", false},
    {"register", "registering fails", false},
    {"timeout", "a time-out fires early", false},
    {NULL, NULL, false},
};

/* The own columns of keys, marks and faults. */
enum {
    FACT_PEER = COLUMN_OWN,
    FACT_AMOUNT,
    FACT_SUBJECT, /* a key's segment, or the kind of message that a fault struck */
    FACT_EXTRA
};

/* Fills in a wording. Returns whether it is routine. */
static bool add_wording(struct text *words, const struct wording *wording, const struct rows *row)
{
    while (wording->word && !word_is(row, wording->word))
        wording++;
    if (!wording->word)
        text_add(words, rows_text(row, COLUMN_WORD));
    for (const char *rest = wording->pattern; rest && *rest; rest++) {
        if (*rest != '$')
            text_add_bytes(words, rest, 1);
        else if (*++rest == 'P')
            text_format(words, "PE %" PRId64, rows_integer(row, FACT_PEER));
        else if (*rest == 'N')
            text_format(words, "%" PRId64, rows_integer(row, FACT_AMOUNT));
        else if (*rest == 'B')
            text_add(words, format_size((uint64_t)rows_integer(row, FACT_AMOUNT)).text);
        else if (*rest == 'M')
            add_message_name(words, rows_text(row, FACT_SUBJECT));
        else
            name_segment(words, row->trace, rows_integer(row, COLUMN_PE),
                         rows_integer(row, FACT_SUBJECT));
    }
    return wording->is_routine;
}

static bool describe_key(const struct selection *selection, const struct rows *row,
                         struct item *item, struct text *words)
{
    item->look = LOOK_KEY;
    bool is_routine = add_wording(words, key_wordings, row);
    const char *kind = rows_text(row, FACT_EXTRA);
    if (*kind && strcmp(kind, "generic") != 0 && strstr(text_string(words), " key") &&
        !word_is(row, "computed"))
        text_format(words, " (%s)", kind);
    if (!is_routine || selection_names(selection, rows_text(row, COLUMN_WORD)))
        return true;
    if (word_is(row, "bind"))
        return rows_integer(row, FACT_AMOUNT) > 0;
    return word_is(row, "publish") && TRACE_INTEGER(row->trace, "SELECT max(id) FROM findings") > 0;
}

static bool describe_mark(const struct selection *selection, const struct rows *row,
                          struct item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_ASIDE;
    add_wording(words, mark_wordings, row);
    if (word_is(row, "local_copy") && !rows_is_null(row, FACT_PEER)) {
        item->look = LOOK_LOCAL_COPY;
        item->peer = (int)rows_integer(row, FACT_PEER);
        item->inward = rows_integer(row, FACT_EXTRA) == 1;
    }
    return true;
}

static bool describe_fault(const struct selection *selection, const struct rows *row,
                           struct item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_FAULT;
    item->fatal = word_is(row, "crash");
    text_add(words, "fault: ");
    add_wording(words, fault_wordings, row);
    if (!rows_is_null(row, FACT_EXTRA))
        item->detail = phrase_of("line %" PRId64, rows_integer(row, FACT_EXTRA));
    return true;
}

static bool describe_store(const struct selection *selection, const struct rows *row,
                           struct item *item, struct text *words)
{
    enum {
        SEGMENT = COLUMN_OWN,
        OFFSET,
        BYTES,
        VALUE
    };
    struct stretch stretch = {rows_integer(row, SEGMENT), rows_integer(row, OFFSET),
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
        name_value(words, selection->trace, rows_integer(row, COLUMN_OP), rows_integer(row, VALUE),
                   stretch.size_bytes);
    }
    return true;
}

/* For rows whose words the query has already put together. */
static bool describe_plainly(const struct selection *selection, const struct rows *row,
                             struct item *item, struct text *words)
{
    (void)selection;
    item->look = item->kind == ITEM_TRANSITION ? LOOK_ASIDE : LOOK_OUTPUT;
    text_add(words, rows_text(row, COLUMN_OWN));
    return true;
}

static bool describe_note(const struct selection *selection, const struct rows *row,
                          struct item *item, struct text *words)
{
    (void)selection;
    item->look = LOOK_OUTPUT;
    text_add(words, "note");
    item->caption = phrase_of("%s", rows_text(row, COLUMN_OWN));
    return item->caption != NULL;
}

static bool describe_finding(const struct selection *selection, const struct rows *row,
                             struct item *item, struct text *words)
{
    enum {
        MESSAGE = COLUMN_OWN,
        LINE
    };
    (void)selection;
    item->look = LOOK_FINDING;
    text_add(words, rows_text(row, COLUMN_WORD));
    struct text caption = {0};
    text_format(&caption, "%s at %s", text_string(words),
                format_time((uint64_t)item->at->time_ns).text);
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

const struct source sources[ITEM_KIND_COUNT] = {
    [ITEM_OP] = {"op", "op", "ops", .word = "kind",
                 .columns =
                     "start_ns, thread, id, end_seq, end_ns,"
                     " iif(bytes <= 8 AND " FETCHES ", value, NULL), bytes, line, key = 'hit'",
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
                              " EXISTS (SELECT 1 FROM findings WHERE kind = 'deadlock')",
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
