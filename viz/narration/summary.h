/* The figures that close an explanation. */
#ifndef VIZ_NARRATION_SUMMARY_H
#define VIZ_NARRATION_SUMMARY_H

#include "viz/narration/narration.h"

/* Of the selected part of the run: look-ups, waiting, and the lines that took longest. */
void summarize_run(const struct narration *narration, struct text *out);

/* Of the narration's one call: its time, part by part. */
void summarize_call(const struct narration *narration, struct text *out);

#endif
