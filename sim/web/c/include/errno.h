#ifndef PGASIM_ERRNO_H
#define PGASIM_ERRNO_H

int *__errno_location(void);
#define errno (*__errno_location())

/* The numbers of WebAssembly's C library. */
#define EDOM 18
#define EINTR 27
#define EINVAL 28
#define ENOMEM 48
#define ERANGE 68

#endif
