/* Turning a run's events into rows. */
#ifndef TRACES_WRITER_SCRIBE_H
#define TRACES_WRITER_SCRIBE_H

#include "model/config.h"
#include "model/event.h"
#include "traces/writer/sink.h"

struct scribe;

/* Writes the PEs and the protocol's rules at once. */
struct scribe *scribe_open(struct sink *sink, const struct config *config);
/* Bit k is set if events of kind k make a difference. */
uint64_t scribe_event_kinds(void);
void scribe_hear(struct scribe *scribe, const struct event *event);
/* Writes whatever has not ended, with NULL for its end, and frees the scribe. */
void scribe_finish(struct scribe *scribe);

#endif
