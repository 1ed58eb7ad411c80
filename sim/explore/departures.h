/*
 * Few departures first. The exhaustive search goes deep, so one that is stopped has varied only the
 * ends of its runs. Most failures need just one or two departures from the usual order, anywhere.
 * This strategy makes every run with none, then with one, with two and so on, with no reduction.
 *
 * A departure is what a token counts: a step that is not the usual one, or a fault.
 */
#ifndef SIM_EXPLORE_DEPARTURES_H
#define SIM_EXPLORE_DEPARTURES_H

#include "sim/explore/strategy.h"

/*
 * It keeps `coverage` current. A run that it does not count was too long, and what it found at its
 * end means nothing: the usual order is not always fair.
 */
struct strategy *departures_strategy(const struct explore_options *options,
                                     struct departure_coverage *coverage);

#endif
