/* A row on its way into the trace is an array of cells, in the order of schema.sql's columns. */
#ifndef TRACES_WRITER_CELL_H
#define TRACES_WRITER_CELL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum cell_type {
    CELL_NULL,
    CELL_INTEGER,
    CELL_NAME, /* text that outlives the writer, so it is never copied */
    CELL_TEXT,
    CELL_BLOB
};

struct cell {
    enum cell_type type;
    uint32_t size_bytes; /* of text or a blob */
    union {
        int64_t integer;
        const char *bytes;
    };
};

static inline struct cell cell_null(void)
{
    return (struct cell){0};
}

static inline struct cell cell_integer(int64_t integer)
{
    return (struct cell){.type = CELL_INTEGER, .integer = integer};
}

/* A PE, segment or the like; NULL for NONE. */
static inline struct cell cell_index(int64_t index)
{
    return index < 0 ? cell_null() : cell_integer(index);
}

/* An id or a line, which count from 1; NULL for 0. */
static inline struct cell cell_id(int64_t id)
{
    return id == 0 ? cell_null() : cell_integer(id);
}

/* Leaves the id to SQLite, which then appends the row without searching for its place. */
static inline struct cell cell_next_id(void)
{
    return cell_null();
}

static inline struct cell cell_name(const char *name)
{
    return name ? (struct cell){.type = CELL_NAME, .bytes = name} : cell_null();
}

static inline struct cell cell_text(const char *text)
{
    return text ? (struct cell){CELL_TEXT, (uint32_t)strlen(text), .bytes = text} : cell_null();
}

static inline struct cell cell_blob(const void *bytes, uint64_t size_bytes)
{
    return bytes ? (struct cell){CELL_BLOB, (uint32_t)size_bytes, .bytes = bytes} : cell_null();
}

/* For nulls, numbers and names. */
static inline bool cells_are_same(const struct cell *a, const struct cell *b)
{
    if (a->type != b->type)
        return false;
    if (a->type == CELL_NAME)
        return a->bytes == b->bytes || strcmp(a->bytes, b->bytes) == 0;
    return a->integer == b->integer;
}

#endif
