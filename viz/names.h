/* What pictures call a run, a segment, a piece of memory and a call. The words are printable. */
#ifndef VIZ_NAMES_H
#define VIZ_NAMES_H

#include "traces/reader.h"
#include "traces/support/text.h"

/* The scenario's title, or else the name of its file. */
const char *name_run(struct trace *trace);
/* "2 PEs, transport ucx, exchange on-demand, latency 1us" */
const char *name_settings(struct trace *trace);
bool run_was_interrupted(struct trace *trace);

/* "heap", "static", or "static 2" where a PE has several. */
void name_segment(struct text *text, struct trace *trace, int64_t pe, int64_t segment);

struct memory_range {
    int64_t segment, offset, size_bytes;
    int64_t time_ns; /* memory that is freed may get another name */
};

/* "data[2..3]", "grid[2][1].mass", or "data+16" if its C type is unknown. False, adding nothing, if
 * no object is there. */
bool name_memory(struct text *text, struct trace *trace, struct memory_range stretch);

/*
 * A value of up to 8 bytes that a call moved, read as the type of its operand, or failing that as
 * the type in the name of its C function. In C, a huge value of unknown type is given as its bits.
 */
void name_value(struct text *text, struct trace *trace, int64_t op, int64_t bits,
                int64_t size_bytes);

/* The same for what was written to some memory. `op` is negative for a plain store. */
void name_stored_value(struct text *text, struct trace *trace, int64_t op, int64_t bits,
                       struct memory_range stretch);

/* By the name of its C function. Its row then has its first address, and all of its bytes. */
bool call_is_strided(const char *function);

/* "put data[0]@1 = 42" */
void name_call(struct text *text, struct trace *trace, int64_t op);

#endif
