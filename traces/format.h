/* What the writer and the readers of a trace agree on, beyond schema.sql. */
#ifndef TRACES_FORMAT_H
#define TRACES_FORMAT_H

#include <sqlite3.h>

enum {
    TRACE_APPLICATION_ID = 0x50474153, /* "PGAS" */
    TRACE_FORMAT_VERSION = 2,
    /* A row that is not in `long_rows` ended before 2^SHORT_REACH more of its table began. */
    SHORT_REACH = 10
};

enum trace_state {
    TRACE_UNREADABLE, /* errno says why */
    TRACE_EMPTY,
    TRACE_FOREIGN,
    TRACE_TRUNCATED,
    TRACE_NEWER,
    TRACE_WHOLE
};

/* Judges a file by its header and size. */
enum trace_state trace_state_of(const char *path);

/*
 * sqlite3_open_v2 for one thread at a time. The path is never taken for a URI; NULL gives a
 * temporary file.
 */
int trace_connect(const char *path, int flags, sqlite3 **database);

#endif
