/* Judging pictures: by their geometry as Graphviz measures it, and by the text that they show. */
#ifndef TESTS_SUPPORT_PICTURES_H
#define TESTS_SUPPORT_PICTURES_H

#include "tests/support/harness.h"

/* What `pgasim viz test.db ...` prints; it must succeed. */
#define VIZ(...) \
    picture_viz((const char *const[MAX_VIZ_WORDS]){pgasim_path(), "viz", "test.db", __VA_ARGS__})
/* What it writes to a file. */
#define VIZ_FILE(path, ...) (VIZ("-o", path, ##__VA_ARGS__), read_file(path))

enum {
    MAX_VIZ_WORDS = 16
};
const char *picture_viz(const char *const *words);

/* Returns how many labels the DOT file has. */
size_t assert_labels_apart(const char *dot_path);

/* Fails unless the SVG is well formed. Returns what its text elements say, one a line. */
const char *svg_shown_text(const char *svg);

size_t count_occurrences(const char *text, const char *part);

#endif
