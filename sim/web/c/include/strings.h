#ifndef PGASIM_STRINGS_H
#define PGASIM_STRINGS_H

#include <stddef.h>

void bzero(void *, size_t);
int strcasecmp(const char *, const char *);

#endif
