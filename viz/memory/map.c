#include "viz/memory/map.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PES_UNASKED = 4,
    MAX_SPACES = 32,
    MAX_OBJECTS = 12 /* for each segment */
};

struct phrase format_address(uint64_t address)
{
    return format_phrase("0x%" PRIx64, address);
}

struct memory_survey {
    struct trace *trace;
    const struct translation *translation;
    bool at_one_time; /* only the objects that existed at the translated call */
    struct address_space *space;
};

static struct map_row *add_row(const struct memory_survey *survey, enum map_row_kind kind,
                               int64_t segment)
{
    struct map_row *row = ARRAY_PUSH(survey->space->rows);
    *row = (struct map_row){.kind = kind, .segment = segment};
    return row;
}

/* Leaves out what the runtime keeps beyond `user_bytes`. */
static void add_objects(const struct memory_survey *survey, int64_t segment, uint64_t base,
                        int64_t user_bytes)
{
    enum {
        NAME,
        OFFSET,
        BYTES,
        FREED,
        IS_OPERAND
    };
    struct memory_range operand = survey->translation->operand;
    struct rows rows = TRACE_SELECT(
        survey->trace,
        "SELECT name, offset, bytes, freed_ns IS NOT NULL AND NOT ?5, segment = ?2 AND alive AND"
        " ?3 BETWEEN offset AND offset + bytes - 1 FROM (SELECT *, ?4 BETWEEN created_ns AND"
        " coalesce(freed_ns, ?4) AS alive FROM objects) WHERE coalesce(segment, -1) = ?1"
        " AND (alive OR NOT ?5) AND (offset < ?6 OR ?6 <= 0) ORDER BY offset, id",
        segment, operand.segment, operand.offset, operand.time_ns, survey->at_one_time, user_bytes);
    int64_t left_out = 0;
    bool has_operand = false;
    for (int shown = 0; rows_next(&rows); shown++) {
        bool is_operand = !has_operand && rows_integer(&rows, IS_OPERAND) == 1;
        has_operand |= is_operand;
        if (shown >= MAX_OBJECTS && !is_operand) {
            left_out++;
            continue;
        }
        struct map_row *row = add_row(survey, is_operand ? MAP_OPERAND : MAP_OBJECT, segment);
        if (segment >= 0)
            row->address = format_address(base + (uint64_t)rows_integer(&rows, OFFSET));
        text_add_printable(&row->words, *rows_text(&rows, NAME) ? rows_text(&rows, NAME) : "block");
        text_format(&row->words, ", %s%s", format_size((uint64_t)rows_integer(&rows, BYTES)).text,
                    rows_integer(&rows, FREED) == 1 ? " (freed)" : "");
    }
    if (left_out > 0)
        text_format(&add_row(survey, MAP_REMARK, segment)->words, "and %" PRId64 " more", left_out);
}

static void add_segments(const struct memory_survey *survey)
{
    enum {
        SEGMENT,
        BASE,
        BYTES,
        USER_BYTES
    };
    struct rows rows = TRACE_SELECT(survey->trace,
                                    "SELECT segment, base, bytes, user_bytes FROM segments"
                                    " WHERE pe = ? AND segment >= 0 ORDER BY segment LIMIT 64",
                                    survey->space->pe);
    while (rows_next(&rows)) {
        int64_t segment = rows_integer(&rows, SEGMENT);
        uint64_t base = (uint64_t)rows_integer(&rows, BASE);
        uint64_t size_bytes = (uint64_t)rows_integer(&rows, BYTES);
        uint64_t user_bytes = (uint64_t)rows_integer(&rows, USER_BYTES);
        struct map_row *row = add_row(survey, MAP_SEGMENT, segment);
        row->address = format_address(base);
        name_segment(&row->words, survey->trace, survey->space->pe, segment);
        text_format(&row->words, ", %s", format_size(size_bytes).text);
        add_objects(survey, segment, base, (int64_t)user_bytes);
        if (user_bytes > 0 && user_bytes < size_bytes) {
            row = add_row(survey, MAP_REMARK, segment);
            row->address = format_address(base + user_bytes);
            text_format(&row->words, "runtime's own, %s",
                        format_size(size_bytes - user_bytes).text);
        }
    }
    if (TRACE_INTEGER(survey->trace, "SELECT id FROM objects WHERE segment IS NULL") >= 0) {
        text_add(&add_row(survey, MAP_PRIVATE, -1)->words, "not symmetric");
        add_objects(survey, -1, 0, 0);
    }
}

static void add_space(struct memory_map *map, int pe)
{
    for (size_t i = 0; i < map->spaces.count; i++)
        if (map->spaces.items[i].pe == pe)
            return;
    *ARRAY_PUSH(map->spaces) = (struct address_space){.pe = pe};
}

static void choose_spaces(struct memory_map *map, const struct selection *selection)
{
    const struct translation *translation = &map->translation;
    if (translation->exists) {
        add_space(map, translation->pe < translation->peer ? translation->pe : translation->peer);
        add_space(map, translation->pe < translation->peer ? translation->peer : translation->pe);
    }
    for (size_t i = 0; i < selection->pes.count && map->spaces.count < MAX_SPACES; i++)
        add_space(map, selection->pes.items[i]);
    for (int pe = 0; selection->pes.count == 0 && pe < selection->pe_count; pe++)
        if (map->spaces.count < PES_UNASKED)
            add_space(map, pe);
}

struct memory_map memory_map_read(struct trace *trace, const struct view_options *options)
{
    struct memory_map map = {0};
    struct selection selection;
    if (selection_make(&selection, trace, options)) {
        map.translation = translation_of(&selection, options->op);
        choose_spaces(&map, &selection);
    }
    FOR_EACH (struct address_space, space, map.spaces)
        add_segments(&(struct memory_survey){trace, &map.translation, options->op != 0, space});

    const char *layout = trace_run_text(trace, "layout");
    map.title = name_run(trace);
    text_add(&map.subtitle, *layout ? "Symmetric memory with layout " : "Symmetric memory");
    text_add_printable(&map.subtitle, layout);
    if (map.spaces.count < (size_t)selection.pe_count)
        text_format(&map.subtitle, ", on %zu of %d PEs; --pes chooses others", map.spaces.count,
                    selection.pe_count);
    return map;
}

void memory_map_free(struct memory_map *map)
{
    FOR_EACH (struct address_space, space, map->spaces) {
        for (size_t k = 0; k < space->rows.count; k++)
            text_free(&space->rows.items[k].words);
        free(space->rows.items);
    }
    free(map->spaces.items);
    translation_free(&map->translation);
    text_free(&map->subtitle);
}
