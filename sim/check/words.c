#include "sim/check/words.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_QUOTE_BYTES = 48
};

void words_thread(struct text *text, int pe, int thread)
{
    text_format(text, "PE %d", pe);
    if (thread > 0)
        text_format(text, " thread %d", thread);
}

const char *words_message(enum message_kind kind)
{
    static const char *const key_names[] = {"RKEY_REQ", "RKEY_RESP", "RKEY_RESP_FAIL"};
    return kind <= MESSAGE_RKEY_FAIL ? key_names[kind] : message_kind_names[kind];
}

void words_site(struct text *text, const struct job *job, site_t site)
{
    const struct source *source = job_source_of(job, site);
    if (SITE_FILE(site) > 0 && source) {
        const char *slash = strrchr(source->path, '/');
        text_format(text, "%s ", slash ? slash + 1 : source->path);
    }
    text_format(text, "line %d", SITE_LINE(site));
}

void words_source(struct text *text, const struct job *job, site_t site)
{
    const struct source *source = job_source_of(job, site);
    const char *line = source && site ? source->text : NULL;
    for (int number = 1; line && number < SITE_LINE(site); number++)
        if ((line = strchr(line, '\n')))
            line++;
    if (!line)
        return;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    const char *comment = memmem(line, length, " #", 2);
    if (comment && !memchr(line, '"', (size_t)(comment - line)))
        length = (size_t)(comment - line);
    while (length > 0 && line[length - 1] == ' ')
        length--;

    size_t shown = length > LONGEST_QUOTE_BYTES ? LONGEST_QUOTE_BYTES - 3 : length;
    while (shown < length && shown > 0 && (line[shown] & 0xC0) == 0x80)
        shown--; /* not within a character */
    text_add_bytes(text, line, shown);
    if (shown < length)
        text_add(text, "...");
}

void words_place(struct text *text, struct world *world, const struct place *place)
{
    struct program *program = world->job->program;
    struct host *owner = &world->hosts[place->owner];
    uint64_t address =
        place->offset + (place->region == NONE ? 0 : owner->regions[place->region].base);
    const char *name = program->name_of ? program->name_of(program, place->owner, address) : NULL;
    const struct block *block = memheap_find_block(&owner->runtime.memheap, address);
    if (!name && block)
        name = block->name;

    if (name)
        text_format(text, "'%s'", name);
    else if (place->region == NONE)
        text_add(text, "a private buffer");
    else
        text_format(text, "offset %" PRIu64 " of segment %d", place->offset, place->region);
}
