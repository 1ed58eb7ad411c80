/* The combinations of a sweep, what each of their runs measured, and the plot of it all. */
#ifndef SIM_SUITE_SWEEP_H
#define SIM_SUITE_SWEEP_H

#include "sim/core/run.h"
#include "sim/core/settings_table.h"

enum {
    MAX_SWEEP_RUNS = 100000
};

struct axis {
    char *key;
    const struct setting *setting;
    ARRAY(char *) labels;  /* the values as they were written */
    ARRAY(double) numbers; /* the same, if the setting is a number */
};

/* Starts as {0}. The last axis varies fastest. */
struct sweep {
    ARRAY(struct axis) axes;
    size_t runs;
    double *measures; /* for the plot */
};

/* Reads "KEY=A,B,...", in which a value may be a range of whole numbers such as 1..8. */
bool sweep_add_axis(struct sweep *sweep, const char *written, struct problem *problem);
/* The value that an axis has in a run. */
const char *sweep_label(const struct sweep *sweep, size_t run, size_t axis);

/* Keeps a run's figures for the plot. A run that a finding cut short leaves a gap. */
void sweep_record(struct sweep *sweep, size_t run, const struct run_result *result);
/* The first numeric axis is x, and each combination of the others is a line. */
void sweep_draw(const struct sweep *sweep, const char *title, struct text *dot);
void sweep_free(struct sweep *sweep);

#endif
