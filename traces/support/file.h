/* Reading files, and writing them so that a reader finds the old one or the whole new one. */
#ifndef TRACES_SUPPORT_FILE_H
#define TRACES_SUPPORT_FILE_H

#include "traces/support/problem.h"
#include "traces/support/text.h"

/* What follows the last slash. */
const char *path_name(const char *path);
/* The name's ending with its dot, such as ".db"; or "" at the end of the path. */
const char *path_ending(const char *path);
/* In any letter case. The path may be NULL. */
bool path_has_ending(const char *path, const char *ending);
/* The path with another ending, for the caller to free. */
char *path_with_ending(const char *path, const char *ending);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* A regular one, and no device or pipe. */
bool path_is_file(const char *path);
/* Whether they lead to one file through any links; or would, if there is none yet. */
bool paths_are_one_file(const char *one, const char *other);
bool path_is_among(const char *path, const char *const *paths, size_t count);
bool path_is_open_as(const char *path, int descriptor);

/* Adds the file's bytes to `content`. A missing or larger file is bad input. */
bool file_read(const char *path, size_t max_bytes, struct text *content, struct problem *problem);

/* False sets errno. */
bool descriptor_write(int descriptor, const char *bytes, size_t size_bytes);

/* Writes through a draft. A device or pipe, and the file that is stdout, are written directly. */
bool file_write(const char *path, const void *bytes, size_t size_bytes, struct problem *problem);

/* A hidden file beside its target, which takes the target's place once it is whole. */
struct draft {
    const char *name; /* the target as the user gave it */
    char *target;     /* the same, past any symbolic link */
    char *path;       /* where to write */
    int descriptor;   /* open on `path` */
};

/* Also clears away a draft of the same target that a killed process left behind. */
bool draft_open(struct draft *draft, const char *target, struct problem *problem);
/* Each of these ends the draft. */
bool draft_publish(struct draft *draft, struct problem *problem);
void draft_discard(struct draft *draft);

#endif
