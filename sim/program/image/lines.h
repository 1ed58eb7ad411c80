/* Which source line each instruction of a program came from. */
#ifndef SIM_PROGRAM_IMAGE_LINES_H
#define SIM_PROGRAM_IMAGE_LINES_H

#include "model/message.h"
#include "traces/support/alloc.h"

struct Dwarf;

struct line_file {
    char *name; /* as the compiler was given it */
    char *path; /* where it was */
};

/* It holds up to the next row's offset. */
struct line_row {
    uint64_t offset;
    site_t site;
    uint32_t order; /* in which it was read; of several rows at one offset, the last counts */
};

/* Starts as {0}. */
struct lines {
    int first_file;
    ARRAY(struct line_file) files; /* the program's own, without the system's headers */
    ARRAY(struct line_row) rows;   /* by offset */
};

/* Sites number the files from `first_file`. What cannot be read has no lines. */
void lines_read(struct lines *lines, struct Dwarf *dwarf, int first_file);

/* 0 if it is unknown. */
site_t lines_site_at(const struct lines *lines, uint64_t offset);

#endif
