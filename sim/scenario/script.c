/* A script's memory, its table of names, and errors that point into its text. */
#include "sim/scenario/script.h"

#include "traces/support/file.h"

#include <stdlib.h>
#include <string.h>

/* How many characters of a long line an error shows, before its column and from there on. */
enum {
    SHOWN_BEFORE = 50,
    SHOWN_AFTER = 60
};

static char *normalize(const char *text, size_t size_bytes)
{
    char *clean = alloc_zeroed(size_bytes + 1, 1);
    size_t length = 0;
    bool has_bom = size_bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
    for (size_t i = has_bom ? 3 : 0; i < size_bytes; i++) {
        if (text[i] != '\r')
            clean[length++] = text[i];
        else if (i + 1 == size_bytes || text[i + 1] != '\n')
            clean[length++] = '\n';
    }
    return clean;
}

struct script *script_create(const char *path, const char *text, size_t size_bytes)
{
    struct script *script = alloc_zeroed(1, sizeof *script);
    script->path = alloc_string(path);
    script->text = normalize(text, size_bytes);
    return script;
}

static void free_section(struct section *section)
{
    for (size_t i = 0; i < section->outcomes.count; i++)
        free(section->outcomes.items[i].observations.items);
    free(section->outcomes.items);
    free(section->settings.items);
    free(section->links.items);
    free((void *)section->arguments.items);
    free(section->faults.items);
    free(section->expects.items);
}

void script_free(struct script *script)
{
    if (!script)
        return;
    text_free(&script->warnings);
    for (size_t i = 0; i < script->sections.count; i++)
        free_section(script->sections.items[i]);
    for (size_t i = 0; i < script->allocations.count; i++)
        free(script->allocations.items[i]);
    free((void *)script->allocations.items);
    free((void *)script->sections.items);
    free(script->objects.items);
    free(script->slots.items);
    free(script->code.items);
    free(script->blocks.items);
    free(script->inheritances.items);
    free((void *)script->program_words.items);
    free((void *)script->submitted.items);
    free(script->path);
    free(script->text);
    free(script);
}

void *script_alloc(struct script *script, size_t size_bytes)
{
    void *block = alloc_zeroed(1, size_bytes);
    *ARRAY_PUSH(script->allocations) = block;
    return block;
}

const char *script_path_to(struct script *script, const char *prefix, const char *path)
{
    struct text joined = {0};
    int folder_length = path[0] == '/' ? 0 : (int)(path_name(script->path) - script->path);
    bool looks_like_option = (folder_length > 0 ? script->path : path)[0] == '-';
    text_format(&joined, "%s%s%.*s%s", prefix, looks_like_option ? "./" : "", folder_length,
                script->path, path);
    *ARRAY_PUSH(script->allocations) = joined.bytes;
    return joined.bytes;
}

char *script_copy(struct script *script, struct span span)
{
    return memcpy(script_alloc(script, span.length + 1), script->text + span.offset, span.length);
}

static size_t bucket_of(const char *name, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = mix_bits(hash + (unsigned char)name[i]);
    return hash % SYMBOL_BUCKETS;
}

struct symbol *script_find(const struct script *script, const char *name, size_t length)
{
    struct symbol *symbol = script->symbols[bucket_of(name, length)];
    while (symbol && (strncmp(symbol->name, name, length) != 0 || symbol->name[length] != '\0'))
        symbol = symbol->next;
    return symbol;
}

struct symbol *script_add_symbol(struct script *script, struct span name, enum symbol_kind kind)
{
    struct symbol **bucket = &script->symbols[bucket_of(script->text + name.offset, name.length)];
    struct symbol *symbol = script_alloc(script, sizeof *symbol);
    *symbol = (struct symbol){
        .next = *bucket, .name = script_copy(script, name), .kind = kind, .line = name.line};
    if (kind == SYMBOL_OBJECT) {
        symbol->visible = true;
        symbol->number = script->objects.count;
        *ARRAY_PUSH(script->objects) = (struct object){.name = symbol->name, .span = name};
    } else {
        symbol->number = script->slots.count;
        *ARRAY_PUSH(script->slots) = (struct script_slot){.name = symbol->name};
    }
    *bucket = symbol;
    return symbol;
}

void script_suggest(const struct script *script, struct suggestion *suggestion)
{
    for (size_t i = 0; i < SYMBOL_BUCKETS; i++)
        for (const struct symbol *symbol = script->symbols[i]; symbol; symbol = symbol->next)
            if (symbol->visible)
                suggestion_consider(suggestion, symbol->name);
}

static const char *next_character(const char *at)
{
    uint32_t code_point;
    size_t length = utf8_decode(at, &code_point);
    return at + (length > 0 ? length : 1);
}

/* Adds one character of the source, and returns how many columns it takes. */
static size_t add_character(struct text *shown, const char *at)
{
    char character[5] = " ";
    if (*at != '\t')
        memcpy(character, at, (size_t)(next_character(at) - at));
    size_t before = shown->length;
    text_add_printable(shown, character);
    return shown->length - before == strlen(character) ? 1 : shown->length - before;
}

static void add_excerpt(struct text *shown, const char *line, size_t column, const char *end)
{
    struct text marks = {0};
    size_t first = column > SHOWN_BEFORE + 4 ? column - SHOWN_BEFORE : 1;
    text_add(shown, first > 1 ? "..." : "");
    text_add(&marks, first > 1 ? "   " : "");
    const char *at = line;
    size_t here = 1;
    for (; *at && *at != '\n' && here < column + SHOWN_AFTER; at = next_character(at), here++) {
        size_t width = here >= first ? add_character(shown, at) : 0;
        for (size_t i = 0; i < width && (at < end || here == column); i++)
            text_add(&marks, here < column ? " " : here == column && i == 0 ? "^" : "~");
    }
    text_format(shown, "%s\n      | %s%s", *at && *at != '\n' ? "..." : "", text_string(&marks),
                here <= column ? "^" : "");
    text_free(&marks);
}

static void add_message(struct text *shown, const struct script *script, struct span span,
                        const char *severity, const char *message)
{
    const char *start = script->text + span.offset;
    const char *line = start;
    while (line > script->text && line[-1] != '\n')
        line--;
    size_t column = 1;
    for (const char *at = line; at < start; at = next_character(at))
        column++;

    text_format(shown, "%s:%d:%zu: %s: %s\n%5d | ", script->path, span.line, column, severity,
                message, span.line);
    add_excerpt(shown, line, column, start + span.length);
}

void script_warn(struct script *script, struct span span, const char *message)
{
    add_message(&script->warnings, script, span, "warning", message);
    text_add(&script->warnings, "\n");
}

bool script_error(const struct script *script, struct span span, struct problem *problem,
                  const char *format, ...)
{
    if (problem->status != STATUS_OK)
        return false;
    struct text message = {0}, shown = {0};
    WITH_ARGUMENTS(format, text_vformat(&message, format, arguments));
    add_message(&shown, script, span, "error", text_string(&message));
    text_free(&message);

    problem_set(problem, STATUS_BAD_INPUT, "%s", text_string(&shown));
    problem->located = true;
    text_free(&shown);
    return false;
}
