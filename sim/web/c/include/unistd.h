#ifndef PGASIM_UNISTD_H
#define PGASIM_UNISTD_H

#include <sys/types.h>

unsigned sleep(unsigned);
int usleep(useconds_t);
int pause(void);
pid_t getpid(void);
__attribute__((__noreturn__)) void _exit(int);

#endif
