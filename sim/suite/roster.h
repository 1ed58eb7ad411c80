/* Who has handed in what: from a folder as a course's web site exports it, to submissions. */
#ifndef SIM_SUITE_ROSTER_H
#define SIM_SUITE_ROSTER_H

#include "sim/program/program.h"
#include "sim/scenario/key.h"

struct submission {
    char *path; /* a file, or a student's folder */
    char *student;
    /* Of a submission in C. Those that the key asks for are first; the rest may be strays. */
    ARRAY(char *) sources;
    size_t asked_count;
    ARRAY(struct handed_in_file) headers;
    char *fault; /* why it cannot be graded, or NULL */
};

/* Starts as {0}. */
struct roster {
    ARRAY(struct submission) submissions;
    ARRAY(char *) unused_folders; /* they hold no scenario, and may or may not be students' */
};

/* Adds a file, or each student's work in a folder. A folder with none is a problem. */
bool roster_add(struct roster *roster, const char *path, const struct grading_key *key,
                struct problem *problem);
void roster_free(struct roster *roster);

#endif
