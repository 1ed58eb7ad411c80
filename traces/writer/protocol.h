/* What a trace tells of the protocol, so that its readers need to know none. */
#ifndef TRACES_WRITER_PROTOCOL_H
#define TRACES_WRITER_PROTOCOL_H

#include "model/message.h"
#include "model/mkey/protocol.h"
#include "traces/writer/sink.h"

void protocol_write_rules(struct sink *sink, const struct protocol *protocol);
/* The rows of `message_fields` for one key message. */
void protocol_write_fields(struct sink *sink, const struct protocol *protocol,
                           const struct message *message);

#endif
