/* A few PEs' address spaces as rows, ready to be drawn or written. */
#ifndef VIZ_MEMORY_MAP_H
#define VIZ_MEMORY_MAP_H

#include "viz/memory/translation.h"

enum map_row_kind {
    MAP_SEGMENT,
    MAP_OBJECT,
    MAP_OPERAND, /* the object that the translation is about */
    MAP_REMARK,
    MAP_PRIVATE
};

struct map_row {
    enum map_row_kind kind;
    int64_t segment;
    struct phrase address; /* may be "" */
    struct text words;
};

struct address_space {
    int pe;
    ARRAY(struct map_row) rows;
};

struct memory_map {
    const char *title;
    struct text subtitle;
    struct translation translation;
    ARRAY(struct address_space) spaces; /* the translation's two PEs come first */
};

struct memory_map memory_map_read(struct trace *trace, const struct view_options *options);
void memory_map_free(struct memory_map *map);

struct phrase format_address(uint64_t address);

#endif
