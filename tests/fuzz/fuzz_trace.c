/*
 * The input picks the trace of a sample scenario, a command to read it with, and any number of
 * injuries: to the value in a cell, to a whole column or row, or to a byte of the file.
 */
#include "tests/fuzz/subject.h"
#include "traces/diff.h"
#include "traces/query.h"
#include "traces/support/file.h"
#include "viz/perfetto.h"
#include "viz/view.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static struct sample {
    struct text path, image;
} samples[SAMPLE_COUNT];

struct column {
    char *table, *name, *key;
};
static ARRAY(struct column) columns;

static struct text folder, injured_path, export_path;

static void remove_files(void)
{
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        unlink(samples[i].path.bytes);
    unlink(injured_path.bytes);
    unlink(export_path.bytes);
    rmdir(folder.bytes);
}

static void list_columns(struct trace *trace)
{
    struct rows rows = TRACE_SELECT(
        trace, "SELECT t.name, c.name, ifnull((SELECT group_concat(name) "
               "FROM pragma_table_info(t.name) WHERE pk), 'rowid') "
               "FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'");
    while (rows_next(&rows))
        *ARRAY_PUSH(columns) =
            (struct column){alloc_string(rows_text(&rows, 0)), alloc_string(rows_text(&rows, 1)),
                            alloc_string(rows_text(&rows, 2))};
}

static void record_sample(size_t number)
{
    struct sample *sample = &samples[number];
    struct problem problem = {0};
    struct recording recording;
    struct scenario *scenario = subject_sample(number);
    text_format(&sample->path, "%s/%zu.db", folder.bytes, number);
    struct recording_options options = {.trace_path = sample->path.bytes, .engine = ENGINE_FIBERS};
    if (recording_make(&recording, &scenario->job, &options, &problem) && number == 0)
        list_columns(recording.trace);
    recording_free(&recording);
    scenario_free(scenario);
    file_read(sample->path.bytes, SIZE_MAX / 2, &sample->image, &problem);
    REQUIRE(problem.status == STATUS_OK, problem.message);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    subject_release_signals();
    text_format(&folder, "%s/pgasim-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(mkdtemp(folder.bytes), folder.bytes);
    text_format(&injured_path, "%s/injured.db", folder.bytes);
    text_format(&export_path, "%s/export.json", folder.bytes);
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        record_sample(i);
    return atexit(remove_files);
}

/* ---- Injuries ---- */

static void add_value(struct text *sql, const struct column *column, struct input *input)
{
    static const char *const values[] = {"NULL",
                                         "-1",
                                         "-2",
                                         "65535",
                                         "65536",
                                         "2147483647",
                                         "2147483648",
                                         "-2147483648",
                                         "4611686018427387904",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "1e300",
                                         "''",
                                         "'<\"\\%s%n&\n'",
                                         "x'ff00c3'",
                                         "zeroblob(5000)",
                                         "hex(zeroblob(3000))"};
    switch (input_byte(input) % 5) {
    case 0:
        text_add(sql, INPUT_PICK(input, values));
        break;
    case 1:
        text_format(sql, "%d", input_byte(input));
        break;
    case 2:
        text_format(sql, "%s + %d", column->name, (int8_t)input_byte(input));
        break;
    case 3:
        text_format(sql, "(SELECT %s FROM %s LIMIT 1 OFFSET %d)", column->name, column->table,
                    input_byte(input) % 32);
        break;
    default:
        text_format(sql, "%" PRId64, (int64_t)input_number(input, 8));
    }
}

static void injure_rows(sqlite3 *database, struct input *input)
{
    const struct column *column = &columns.items[input_byte(input) % columns.count];
    uint8_t how = input_byte(input);
    struct text sql = {0};
    if (how % 8 == 0) {
        text_format(&sql, "DELETE FROM %s", column->table);
    } else {
        text_format(&sql, "UPDATE OR REPLACE %s SET %s = ", column->table, column->name);
        add_value(&sql, column, input);
    }
    if (how / 8 % 4 != 0)
        text_format(&sql,
                    " WHERE (%s) = (SELECT %s FROM %s LIMIT 1 "
                    "OFFSET %d %% max(1, (SELECT count(*) FROM %s)))",
                    column->key, column->key, column->table, input_byte(input), column->table);
    sqlite3_exec(database, sql.bytes, NULL, NULL, NULL);
    text_free(&sql);
}

static void write_injured(const struct sample *sample, struct input *input)
{
    sqlite3 *database;
    sqlite3_int64 size_bytes = (sqlite3_int64)sample->image.length;
    uint8_t *image = memcpy(sqlite3_malloc64(size_bytes), sample->image.bytes, size_bytes);
    sqlite3_open(":memory:", &database);
    sqlite3_deserialize(database, "main", image, size_bytes, size_bytes,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    while (input->size_bytes > 0 && input_byte(input) < 240)
        injure_rows(database, input);
    image = sqlite3_serialize(database, "main", &size_bytes, SQLITE_SERIALIZE_NOCOPY);
    while (input->size_bytes > 0) {
        /* Most of a page is empty, so the place moves on to a byte that is in use. */
        size_t place = input_number(input, 3) % (size_t)size_bytes;
        while (image[place] == 0 && place + 1 < (size_t)size_bytes)
            place++;
        image[place] = input_byte(input);
    }
    FILE *file = fopen(injured_path.bytes, "w");
    REQUIRE(file && fwrite(image, size_bytes, 1, file) == 1 && fclose(file) == 0, folder.bytes);
    sqlite3_close(database);
}

/* ---- Readers ---- */

static void compare(struct trace *trace, const struct sample *sample, bool ignore_time)
{
    struct text report = {0};
    struct trace *whole = trace_open(sample->path.bytes, trace->problem);
    if (whole)
        trace_diff(trace, whole, (struct diff_options){.ignore_time = ignore_time}, &report);
    trace_close(whole);
    text_free(&report);
}

static void ask_stock_queries(struct trace *trace)
{
    for (const struct stock_query *query = stock_queries; query->name; query++) {
        sqlite3_stmt *statement = query_prepare(trace, query->sql, trace->problem);
        while (statement && query_step(trace, statement, trace->problem))
            continue;
        sqlite3_finalize(statement);
    }
}

static void read_injured(const struct sample *sample, uint8_t reader,
                         const struct view_options *options)
{
    struct problem problem = {0};
    struct text page = {0};
    struct trace *trace = trace_open(injured_path.bytes, &problem);
    if (!trace)
        return;
    /* The player may run Graphviz, which takes as long as a hundred other inputs. */
    if (reader == 255)
        player_write(trace, options, &page);
    else if (reader >= 250)
        ask_stock_queries(trace);
    else if (reader >= 235)
        perfetto_save(trace, options, export_path.bytes);
    else if (reader >= 220)
        compare(trace, sample, reader % 2);
    else
        subject_show(trace, reader % SHOWING_COUNT, options);
    text_free(&page);
    trace_close(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    struct input input = {bytes, size_bytes};
    const struct sample *sample = &INPUT_PICK(&input, samples);
    uint8_t reader = input_byte(&input), flags = input_byte(&input), op = input_byte(&input);
    struct view_options options = {.unfold = flags & 1,
                                   .pes = flags & 2 ? "0..1" : NULL,
                                   .from_ns = flags & 4 ? 2500 : 0,
                                   .has_to = flags & 8,
                                   .to_ns = 6000,
                                   .max_events = flags & 16 ? 10 : 0,
                                   .op = flags & 32 ? op % 32 : 0};
    write_injured(sample, &input);
    read_injured(sample, reader, &options);
    return 0;
}
