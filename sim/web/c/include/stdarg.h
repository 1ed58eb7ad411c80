#ifndef PGASIM_STDARG_H
#define PGASIM_STDARG_H

typedef __builtin_va_list va_list;

/* Each argument takes 8 bytes, so that an int in the place of a long upsets no other. */
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) (*(__typeof__(type) *)((char *)((list) = (char *)(list) + 8) - 8))
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)(list))

#endif
