#include "sim/check/race_idiom.h"

#include "sim/check/source_text.h"
#include "sim/check/words.h"

const char *const idiom_names[IDIOM_COUNT] = {IDIOMS(AS_NAME)};

/* ---- Polling ---- */

struct source_line {
    bool is_known, tests_result;
    enum loop_role role;
    const char *name; /* of the object that was last asked about */
    bool reads_it;
};

static inline struct source_line *line_at(struct race_reader *reader, site_t site)
{
    struct source_line *line =
        table_obtain(world_host(reader->world, 0), &reader->lines, site, sizeof *line);
    if (!line->is_known) {
        const struct job *job = world_job(reader->world);
        *line = (struct source_line){true, loop_tests_result(job, site), loop_role_of(job, site),
                                     NULL, loop_condition_reads(job, site, NULL)};
    }
    return line;
}

static bool is_in_condition(struct race_reader *reader, struct source_line *line, site_t site,
                            const struct place *place)
{
    if (line->role != LOOP_HEAD)
        return false;
    const char *name = words_name_of(reader->world, place);
    if (name != line->name)
        line->reads_it = loop_condition_reads(world_job(reader->world), site, name);
    line->name = name;
    return line->reads_it;
}

inline bool race_get_polls(struct race_reader *reader, site_t site, const struct place *place)
{
    struct source_line *line = line_at(reader, site);
    return line->tests_result || is_in_condition(reader, line, site, place);
}

/* A load in a loop's body that is known to follow the write's call reads data, and not a flag. */
static bool polls(struct race_reader *reader, const struct race *race,
                  const struct reading *reading)
{
    const struct record *read = reading->other;
    if (read->use == USE_GET)
        return !read->nonblocking && race_get_polls(reader, read->site, &race->place);
    if (read->use != USE_LOAD)
        return false;
    struct source_line *line = line_at(reader, read->site);
    if (!read->is_volatile)
        return is_in_condition(reader, line, read->site, &race->place);
    return line->role == LOOP_HEAD || (line->role == LOOP_BODY && !reading->is_called);
}

/* ---- The idioms ---- */

static enum idiom idiom_of_writes(const struct record *earlier, const struct record *later)
{
    if (earlier->value && earlier->value == later->value)
        return IDIOM_SAME_VALUE;
    return record_repeats(later, earlier) ? IDIOM_REPEATED_PUT : IDIOM_NONE;
}

/*
 * Whether a read that sees the write's new value has seen the end of it. The record of a loop's
 * loads or stores may span many words.
 */
static bool sees_end(const struct record *read, const struct record *write)
{
    if (write->use == USE_RESULT || (read->width_bytes == 0 && !read->is_volatile))
        return false;
    if (write->use == USE_PUT)
        return write->ends_here && write->end <= read->end;
    return write->width_bytes > 0 &&
           (read->width_bytes == write->width_bytes || read->width_bytes == 0);
}

static enum idiom idiom_of_wait(const struct record *write)
{
    if (write->use == USE_STORE)
        return IDIOM_STORE_WAKES;
    return write->use == USE_PUT && write->width_bytes == 0 ? IDIOM_LAST_WORD : IDIOM_NONE;
}

struct reading race_read(struct race_reader *reader, const struct race *race)
{
    bool earlier_writes = use_writes(race->earlier->use);
    struct reading reading = {
        .write = earlier_writes ? race->earlier : race->later,
        .other = earlier_writes ? race->later : race->earlier,
        .is_called = race->earlier->issued.component == race->later->issued.component ||
                     clock_knows(race->clocks, race->clock, race->earlier->issued),
    };
    const struct record *other = reading.other;
    if (use_writes(other->use)) {
        reading.idiom = idiom_of_writes(race->earlier, race->later);
    } else if (!sees_end(other, reading.write)) {
        return reading;
    } else if (other->use == USE_WAIT) {
        reading.is_flag = true;
        reading.idiom = idiom_of_wait(reading.write);
    } else if (other->follows_match) {
        reading.is_flag = true;
        reading.idiom = IDIOM_MATCHED_LOAD;
    } else if (polls(reader, race, &reading)) {
        /* No compiler moves a scenario's loads. */
        bool is_kept = other->is_volatile || !world_job(reader->world)->program->native;
        reading.is_flag = true;
        reading.idiom = other->use == USE_LOAD && is_kept ? IDIOM_POLLED_FLAG : IDIOM_NONE;
    }
    return reading;
}
