#include "viz/selection.h"

#include "model/arithmetic.h"
#include "model/event.h"
#include "traces/imported.h"
#include "traces/support/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRACE_PES = 1 << 20
};

size_t pe_list_find(const pe_list *pes, int pe)
{
    size_t i;
    BISECT(i, pes->count, pes->items[i] < pe);
    return i < pes->count && pes->items[i] == pe ? i : pes->count;
}

void pe_list_insert(pe_list *pes, int pe)
{
    size_t i;
    BISECT(i, pes->count, pes->items[i] < pe);
    if (i == pes->count || pes->items[i] != pe)
        ARRAY_INSERT(*pes, i, pe);
}

static bool read_pe(const char **rest, long *pe)
{
    char *end;
    *rest += strspn(*rest, " ");
    if (!isdigit((unsigned char)**rest))
        return false;
    *pe = strtol(*rest, &end, 10);
    *rest = end + strspn(end, " ");
    return true;
}

/* "3", "4..7" or "4-7" */
static bool read_range(const char **rest, long *first, long *last)
{
    if (!read_pe(rest, first))
        return false;
    *last = *first;
    size_t dash = string_starts_with(*rest, "..") ? 2 : **rest == '-';
    *rest += dash;
    return dash == 0 || (read_pe(rest, last) && *first <= *last);
}

static bool read_pes(struct selection *selection, const char *list)
{
    struct problem *problem = selection->trace->problem;
    const char *rest = list;
    do {
        long first;
        long last;
        if (!read_range(&rest, &first, &last) || (*rest && *rest != ','))
            return problem_set(problem, STATUS_BAD_INPUT,
                               "--pes takes PEs and rising ranges, such as 0,4..7, not '%s'", list);
        if (last >= selection->pe_count)
            return problem_set(problem, STATUS_BAD_INPUT,
                               "--pes names PE %ld, but this run has PEs 0..%d", last,
                               selection->pe_count - 1);
        for (long pe = first; pe <= last; pe++)
            pe_list_insert(&selection->pes, (int)pe);
    } while (*rest++);
    return true;
}

static const char *const categories[] = {"op",    "message", "wait", "key",    "store",  "mark",
                                         "state", "fault",   "note", "output", "finding"};

static bool is_among(struct suggestion *kind, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(kind->word, names[i]) == 0)
            return true;
        suggestion_consider(kind, names[i]);
    }
    return false;
}

static bool check_kind(struct trace *trace, const char *word)
{
    struct suggestion kind = {.word = word};
    bool known = is_among(&kind, categories, COUNT_OF(categories)) ||
                 is_among(&kind, message_kind_names, COUNT_OF(message_kind_names)) ||
                 is_among(&kind, wait_reason_names, COUNT_OF(wait_reason_names)) ||
                 is_among(&kind, key_event_names, COUNT_OF(key_event_names)) ||
                 is_among(&kind, mark_names, COUNT_OF(mark_names));
    struct rows calls = TRACE_SELECT(trace, "SELECT kind FROM ops UNION SELECT kind FROM messages");
    while (!known && rows_next(&calls))
        known = strcmp(rows_text(&calls, 0), word) == 0;
    rows_close(&calls);
    return known || problem_set(trace->problem, STATUS_BAD_INPUT,
                                "--kinds: '%s' is no kind of event, and no call of this run%s",
                                word, suggestion_hint(&kind).text);
}

static void add_kind(struct selection *selection, const char *word)
{
    /* Naming the second of a pair brings the first along. */
    static const char *const companions[][2] = {{"rkey_req", "key"},       {"rkey_resp", "key"},
                                                {"rkey_fail", "key"},      {"rkey_revoke", "key"},
                                                {"rkey_revoked", "key"},   {"modex", "key"},
                                                {"put_nbi", "put"},        {"ack", "put"},
                                                {"get_nbi", "get"},        {"get_reply", "get"},
                                                {"atomic_reply", "atomic"}};
    *ARRAY_PUSH(selection->kinds) = word;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (strcmp(word, companions[i][1]) == 0)
            *ARRAY_PUSH(selection->kinds) = companions[i][0];
}

static bool read_kinds(struct selection *selection, const char *list)
{
    char *words = trace_keep(selection->trace, alloc_string(list));
    for (char *letter = words; *letter; letter++)
        *letter = *letter == '-' ? '_' : (char)tolower((unsigned char)*letter);
    bool ok = true;
    for (char *rest = words; ok && rest;) {
        char *word = strsep(&rest, ",");
        word += strspn(word, " ");
        ok = check_kind(selection->trace, word);
        add_kind(selection, word);
    }
    return ok;
}

bool selection_has_pe(const struct selection *selection, int64_t pe)
{
    const pe_list *pes = &selection->pes;
    return pes->count == 0 || pe_list_find(pes, (int)pe) < pes->count;
}

bool selection_names(const struct selection *selection, const char *kind)
{
    for (size_t i = 0; i < selection->kinds.count; i++)
        if (strcmp(selection->kinds.items[i], kind) == 0)
            return true;
    return false;
}

static bool has_category(const struct selection *selection, const char *category)
{
    return selection->kinds.count == 0 || selection_names(selection, category);
}

bool selection_has_kind(const struct selection *selection, const char *category, const char *kind)
{
    return has_category(selection, category) || selection_names(selection, kind);
}

const char *sql_of_kind(const struct selection *selection, const char *column, const char *category)
{
    if (has_category(selection, category))
        return "1";
    struct text sql = {0};
    text_format(&sql, "%s IN (", column);
    for (size_t i = 0; i < selection->kinds.count; i++) {
        char quoted[128];
        text_format(&sql, "%s%s",
                    sqlite3_snprintf(sizeof quoted, quoted, "'%.50q'", selection->kinds.items[i]),
                    i + 1 < selection->kinds.count ? "," : ")");
    }
    return trace_keep(selection->trace, sql.bytes);
}

const char *sql_among(struct trace *trace, const char *column, const pe_list *pes)
{
    if (pes->count == 0)
        return "1";
    struct text sql = {0};
    text_format(&sql, "%s IN (", column);
    for (size_t i = 0; i < pes->count; i++)
        text_format(&sql, "%d%s", pes->items[i], i + 1 < pes->count ? "," : ")");
    return trace_keep(trace, sql.bytes);
}

const char *sql_unfolded(const struct selection *selection, const char *column)
{
    return TRACE_FORMAT(
        selection->trace,
        "NOT EXISTS (SELECT 1 FROM ops WHERE id = %s AND (kind IN ('%s', '%s') OR %s))", column,
        selection->folds_start ? "init" : "", selection->folds_end ? "finalize" : "",
        selection->folds_collectives ? SQL_IS_FOLDABLE_COLLECTIVE : "0");
}

static bool went_wrong_in_start_up(struct trace *trace)
{
    return TRACE_INTEGER(trace,
                         "SELECT EXISTS (SELECT 1 FROM ops WHERE kind = 'init' AND id IN"
                         " (SELECT op FROM findings UNION ALL SELECT op FROM blocked))") == 1;
}

/* In most hangs some PE has reached finalize, but the cause lies before it. */
static bool went_wrong_in_shut_down(struct trace *trace)
{
    return TRACE_INTEGER(trace, "SELECT coalesce((SELECT min(kind IS 'finalize')"
                                " FROM blocked LEFT JOIN ops ON id = op),"
                                " (SELECT max(ops.kind = 'finalize')"
                                " FROM findings CROSS JOIN ops ON ops.id = op))") == 1;
}

bool selection_make(struct selection *selection, struct trace *trace,
                    const struct view_options *options)
{
    bool folds = !options->unfold && !trace_is_imported(trace);
    *selection = (struct selection){
        .trace = trace,
        .window = {options->from_ns, options->has_to ? options->to_ns : INT64_MAX},
        .folds_start = folds && !went_wrong_in_start_up(trace),
        .folds_end = folds && !went_wrong_in_shut_down(trace)};
    int64_t last_pe = TRACE_INTEGER(trace, "SELECT max(pe) FROM pes");
    if (last_pe < 0 || last_pe >= MAX_TRACE_PES)
        return trace_damaged(trace, "its list of PEs makes no sense");
    selection->pe_count = (int)last_pe + 1;
    if (selection->window.from_ns > selection->window.to_ns)
        return problem_set(trace->problem, STATUS_BAD_INPUT, "--from %s lies after --to %s",
                           format_time((uint64_t)options->from_ns).text,
                           format_time((uint64_t)options->to_ns).text);
    if ((options->from_ns > 0 || options->has_to) &&
        !trace_check_has_times(trace, "a part chosen by --from or --to"))
        return false;
    trace_set_window(trace, selection->window);
    bool ok = (!options->pes || read_pes(selection, options->pes)) &&
              (!options->kinds || read_kinds(selection, options->kinds));
    trace_keep(trace, selection->pes.items);
    trace_keep(trace, (void *)selection->kinds.items);
    return ok;
}
