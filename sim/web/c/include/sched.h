#ifndef PGASIM_SCHED_H
#define PGASIM_SCHED_H

int sched_yield(void);

#endif
