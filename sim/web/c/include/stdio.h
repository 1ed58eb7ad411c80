#ifndef PGASIM_STDIO_H
#define PGASIM_STDIO_H

#include <stdarg.h>
#include <stddef.h>

typedef struct __pgasim_file FILE;

#define EOF (-1)
#define BUFSIZ 8192
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

FILE *__pgasim_stream(int);
#define stdin __pgasim_stream(0)
#define stdout __pgasim_stream(1)
#define stderr __pgasim_stream(2)

int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, va_list);
int vfprintf(FILE *, const char *, va_list);
int vsprintf(char *, const char *, va_list);
int vsnprintf(char *, size_t, const char *, va_list);
int puts(const char *);
int fputs(const char *, FILE *);
int putchar(int);
int fputc(int, FILE *);
int putc(int, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
void perror(const char *);
int fflush(void *);
int setvbuf(FILE *, char *, int, size_t);
void setbuf(FILE *, char *);

int scanf(const char *, ...);
int fscanf(FILE *, const char *, ...);
int sscanf(const char *, const char *, ...);
int getchar(void);
int fgetc(FILE *);
int getc(FILE *);
char *fgets(char *, int, FILE *);
int feof(FILE *);

/* It is refused when the program is linked: the brackets keep it out of the table of prototypes. */
FILE *(fopen)(const char *, const char *);
int fclose(FILE *);

#endif
