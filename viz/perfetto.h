/* The export for ui.perfetto.dev, in Chrome's JSON trace format. A PE is a process. */
#ifndef VIZ_PERFETTO_H
#define VIZ_PERFETTO_H

#include "viz/view.h"

/* Writes the file whole or not at all, in constant memory. Nothing is folded. */
void perfetto_save(struct trace *trace, const struct view_options *options, const char *path);

#endif
