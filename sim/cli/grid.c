#include "sim/cli/grid.h"

#include "sim/cli/terminal.h"
#include "traces/support/alloc.h"
#include "traces/support/quote.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEASURED_ROWS = 1000, /* a table's columns are as wide as these need; the rest streams */
    MAX_PADDED_COLUMNS = 80
};

struct grid {
    struct trace *trace;
    sqlite3_stmt *statement;
    struct problem *problem;
    int columns;
    struct text line, value;
};

static bool next_row(struct grid *grid)
{
    return !ferror(stdout) && query_step(grid->trace, grid->statement, grid->problem);
}

/* Valid until the next call. */
static const char *value_of(struct grid *grid, int column)
{
    if (sqlite3_column_type(grid->statement, column) != SQLITE_BLOB) {
        const unsigned char *text = sqlite3_column_text(grid->statement, column);
        return text ? (const char *)text : "";
    }
    const uint8_t *bytes = sqlite3_column_blob(grid->statement, column);
    text_clear(&grid->value);
    for (int i = 0; i < sqlite3_column_bytes(grid->statement, column); i++)
        text_format(&grid->value, "%02x", bytes[i]);
    return text_string(&grid->value);
}

static const char *name_of(struct grid *grid, int column)
{
    return sqlite3_column_name(grid->statement, column);
}

static bool is_number(const struct grid *grid, int column)
{
    int type = sqlite3_column_type(grid->statement, column);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void flush_line(struct grid *grid, const char *ending)
{
    text_add(&grid->line, ending);
    terminal_write_data(text_string(&grid->line));
    text_clear(&grid->line);
}

static void print_csv_line(struct grid *grid, const char *(*field_of)(struct grid *, int))
{
    for (int column = 0; column < grid->columns; column++) {
        text_add(&grid->line, column > 0 ? "," : "");
        quote_csv(&grid->line, field_of(grid, column));
    }
    flush_line(grid, "\n");
}

static void print_csv(struct grid *grid)
{
    print_csv_line(grid, name_of);
    while (next_row(grid))
        print_csv_line(grid, value_of);
}

static void add_json_value(struct grid *grid, int column)
{
    if (sqlite3_column_type(grid->statement, column) == SQLITE_NULL)
        text_add(&grid->line, "null");
    else if (!is_number(grid, column))
        quote_json(&grid->line, value_of(grid, column));
    else
        text_add(&grid->line, isfinite(sqlite3_column_double(grid->statement, column))
                                  ? value_of(grid, column)
                                  : "null");
}

static void print_json(struct grid *grid)
{
    text_add(&grid->line, "{\"columns\": [");
    for (int column = 0; column < grid->columns; column++) {
        text_add(&grid->line, column > 0 ? ", " : "");
        quote_json(&grid->line, name_of(grid, column));
    }
    text_add(&grid->line, "], \"rows\": [");
    for (bool first = true; next_row(grid); first = false) {
        text_add(&grid->line, first ? "\n  {" : ",\n  {");
        for (int column = 0; column < grid->columns; column++) {
            text_add(&grid->line, column > 0 ? ", " : "");
            quote_json(&grid->line, name_of(grid, column));
            text_add(&grid->line, ": ");
            add_json_value(grid, column);
        }
        flush_line(grid, "}");
    }
    if (grid->problem->status == STATUS_OK)
        flush_line(grid, "\n]}\n");
}

struct table_column {
    size_t width;
    bool has_text; /* numbers alone are set to the right */
};

typedef ARRAY(char *) cells_t;

/* The columns that the last line of some printable text takes. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width = *text == '\n' ? 0 : width + ((*text & 0xC0) != 0x80);
    return width;
}

/* A value's further lines start under its first. */
static void add_hanging(struct text *line, const char *cell)
{
    size_t indent = width_of(text_string(line));
    for (const char *end; (end = strchr(cell, '\n')); cell = end + 1)
        text_format(line, "%.*s\n%*s", (int)(end - cell), cell, (int)indent, "");
    text_add(line, cell);
}

/* Prints whole rows of cells, and empties the list. */
static void print_cells(struct grid *grid, const struct table_column *columns, cells_t *cells)
{
    for (size_t i = 0; i < cells->count; i++) {
        const struct table_column *column = &columns[i % grid->columns];
        size_t width = width_of(cells->items[i]);
        int padding = width < column->width ? (int)(column->width - width) : 0;
        text_format(&grid->line, "%*s", column->has_text ? 0 : padding, "");
        add_hanging(&grid->line, cells->items[i]);
        text_format(&grid->line, "%*s", 2 + (column->has_text ? padding : 0), "");
        free(cells->items[i]);
        if ((i + 1) % grid->columns != 0)
            continue;
        while (grid->line.length > 0 && grid->line.bytes[grid->line.length - 1] == ' ')
            grid->line.length--;
        flush_line(grid, "\n");
    }
    cells->count = 0;
}

static bool read_cells(struct grid *grid, struct table_column *columns, cells_t *cells)
{
    if (!next_row(grid))
        return false;
    for (int column = 0; column < grid->columns; column++) {
        bool is_text = !is_number(grid, column) && *value_of(grid, column);
        columns[column].has_text |= is_text;
        *ARRAY_PUSH(*cells) = string_printable(value_of(grid, column));
    }
    return true;
}

static void print_table(struct grid *grid)
{
    struct table_column *columns = alloc_zeroed(grid->columns, sizeof *columns);
    cells_t cells = {0};
    for (int column = 0; column < grid->columns; column++)
        *ARRAY_PUSH(cells) = string_printable(name_of(grid, column));
    size_t rows = 0;
    while (rows < MEASURED_ROWS && read_cells(grid, columns, &cells))
        rows++;
    for (size_t i = 0; i < cells.count; i++) {
        size_t width = width_of(cells.items[i]), *widest = &columns[i % grid->columns].width;
        if (width > *widest && width <= MAX_PADDED_COLUMNS)
            *widest = width;
    }
    do
        print_cells(grid, columns, &cells);
    while (rows == MEASURED_ROWS && read_cells(grid, columns, &cells));
    free(cells.items);
    free(columns);
}

void grid_print(struct trace *trace, sqlite3_stmt *statement, enum grid_format format,
                struct problem *problem)
{
    static void (*const printers[])(struct grid *) = {
        [GRID_TABLE] = print_table, [GRID_CSV] = print_csv, [GRID_JSON] = print_json};
    struct grid grid = {.trace = trace,
                        .statement = statement,
                        .problem = problem,
                        .columns = sqlite3_column_count(statement)};
    printers[format](&grid);
    text_free(&grid.line);
    text_free(&grid.value);
}
