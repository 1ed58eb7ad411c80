#include "traces/writer/folds.h"

#include "model/table.h"
#include "traces/support/text.h"

#include <stdlib.h>

enum {
    FEWEST_PES = 128,
    /* One that is forgotten is only written again. */
    REMEMBERED_PATTERNS = 1 << 16,
    SLOT_COUNT = 4 * REMEMBERED_PATTERNS
};

#define ROW_ID "CAST(r.id + p.id - r.pattern AS INTEGER) AS id"
#define ROW_SEQ "CAST(p.seq + r.seq_shift AS INTEGER) AS seq"

static const struct layout {
    enum trace_table patterns, runs;
    const char *pattern_columns, *view_columns;
} layouts[TABLE_COUNT] = {
    [TABLE_KEYS] = {TABLE_KEY_PATTERNS, TABLE_KEY_RUNS,
                    "peer INTEGER, segment INTEGER, transport INTEGER, event TEXT, base INTEGER,"
                    " bytes INTEGER, kind TEXT, context INTEGER",
                    "time_ns, op, pe, peer, segment, transport, event, base, bytes, kind, context"},
    [TABLE_TRANSITIONS] =
        {TABLE_TRANSITION_PATTERNS, TABLE_TRANSITION_RUNS,
         "machine TEXT, from_state TEXT, event TEXT, to_state TEXT, peer INTEGER, segment INTEGER",
         "time_ns, pe, machine, from_state, event, to_state, op, peer, segment"},
};

struct pattern_row {
    int64_t id, seq; /* the seq of the first row that had it */
    struct cell cells[MOST_PATTERN_CELLS];
};

struct run_row {
    int64_t id, count, pattern, seq_shift;
    struct occasion occasion;
};

struct row_fold {
    struct sink *sink;
    const struct layout *layout;
    struct run_row run; /* it may yet grow */
    int64_t pattern_count;
    struct pattern_row patterns[REMEMBERED_PATTERNS]; /* the latest, by id */
    int64_t slots[SLOT_COUNT];                        /* by digest: the id of a likely one, or 0 */
};

bool folds_are_worthwhile(const struct config *config)
{
    return config->exchange == EXCHANGE_ALLGATHER && config->pes >= FEWEST_PES;
}

struct row_fold *fold_open(struct sink *sink, enum trace_table table)
{
    const struct layout *layout = &layouts[table];
    const char *name = trace_table_names[table], *patterns = trace_table_names[layout->patterns],
               *runs = trace_table_names[layout->runs];
    char *sql = string_format(
        "DROP TABLE %s;"
        "CREATE TABLE %s (id INTEGER PRIMARY KEY, seq INTEGER, %s);"
        "CREATE TABLE %s (id INTEGER PRIMARY KEY, count INTEGER, pattern INTEGER,"
        " seq_shift INTEGER, time_ns INTEGER, op INTEGER, pe INTEGER);"
        "CREATE VIEW %s AS SELECT " ROW_ID ", %s, " ROW_SEQ " FROM %s r CROSS JOIN %s p"
        " ON p.id >= r.pattern AND p.id < r.pattern + r.count",
        name, patterns, layout->pattern_columns, runs, name, layout->view_columns, runs, patterns);
    sink_change_schema(sink, sql);
    free(sql);
    struct row_fold *fold = alloc_zeroed(1, sizeof *fold);
    fold->sink = sink;
    fold->layout = layout;
    fold->run.id = 1;
    return fold;
}

/* NULL unless the pattern of that id is remembered, and has these cells. */
static const struct pattern_row *match(const struct row_fold *fold, int64_t id,
                                       const struct cell *cells, size_t count)
{
    const struct pattern_row *pattern = &fold->patterns[id % REMEMBERED_PATTERNS];
    for (size_t i = 0; i < count; i++)
        if (!cells_are_same(&pattern->cells[i], &cells[i]))
            return NULL;
    return id > 0 && pattern->id == id ? pattern : NULL;
}

/* By what a name says, and not where it is, so that a trace is the same on every machine. */
static uint64_t digest_of_cells(const struct cell *cells, size_t count)
{
    uint64_t digest = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        for (const char *at = cell->type == CELL_NAME ? cell->bytes : ""; *at; at++)
            digest = digest * 31 + (uint8_t)*at;
        digest = mix_bits(digest + 1 + (cell->type == CELL_INTEGER ? (uint64_t)cell->integer : 0));
    }
    return digest;
}

static const struct pattern_row *obtain_pattern(struct row_fold *fold, const struct cell *cells,
                                                size_t count, int64_t seq)
{
    int64_t *slot = &fold->slots[digest_of_cells(cells, count) % SLOT_COUNT];
    const struct pattern_row *known = match(fold, *slot, cells, count);
    if (known)
        return known;
    *slot = ++fold->pattern_count;
    struct pattern_row *made = &fold->patterns[*slot % REMEMBERED_PATTERNS];
    *made = (struct pattern_row){.id = *slot, .seq = seq};
    memcpy(made->cells, cells, count * sizeof *cells);
    struct cell row[2 + MOST_PATTERN_CELLS] = {cell_next_id(), cell_integer(seq)};
    memcpy(row + 2, cells, count * sizeof *cells);
    sink_add(fold->sink, fold->layout->patterns, row, 2 + count);
    return made;
}

static void write_run(const struct row_fold *fold)
{
    const struct run_row *run = &fold->run;
    if (run->count > 0)
        SINK_ADD(fold->sink, fold->layout->runs, cell_integer(run->id), cell_integer(run->count),
                 cell_integer(run->pattern), cell_integer(run->seq_shift),
                 cell_integer(run->occasion.time_ns), cell_id(run->occasion.op),
                 cell_integer(run->occasion.pe));
}

void fold_add(struct row_fold *fold, struct occasion occasion, const struct cell *cells,
              size_t count, int64_t seq)
{
    struct run_row *run = &fold->run;
    int64_t next = run->pattern + run->count;
    const struct pattern_row *pattern = match(fold, next, cells, count);
    if (!pattern)
        pattern = obtain_pattern(fold, cells, count, seq);
    if (pattern->id == next && pattern->seq + run->seq_shift == seq &&
        memcmp(&run->occasion, &occasion, sizeof occasion) == 0) {
        run->count++;
        return;
    }
    write_run(fold);
    *run = (struct run_row){run->id + run->count, 1, pattern->id, seq - pattern->seq, occasion};
}

void fold_finish(struct row_fold *fold)
{
    if (fold)
        write_run(fold);
    free(fold);
}
