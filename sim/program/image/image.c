/* Questions about an image that has been read, whatever kind of file it came from. */
#include "sim/program/image/image.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    CALL_BYTES = 5 /* at most */
};

static void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->files.count; i++) {
        free(lines->files.items[i].name);
        free(lines->files.items[i].path);
    }
    free(lines->files.items);
    free(lines->rows.items);
}

site_t lines_site_at(const struct lines *lines, uint64_t offset)
{
    size_t i;
    BISECT(i, lines->rows.count, lines->rows.items[i].offset <= offset);
    return i > 0 ? lines->rows.items[i - 1].site : 0;
}

bool type_holds_pointers(const struct data_type *type)
{
    for (size_t i = 0; i < type->members.count; i++)
        if (type_holds_pointers(type->members.items[i].type))
            return true;
    return type->kind == TYPE_ARRAY ? type_holds_pointers(type->element)
                                    : type->kind == TYPE_POINTER;
}

static void declarations_free(struct declarations *declarations)
{
    for (size_t i = 0; i < declarations->list.count; i++)
        free(declarations->list.items[i].name);
    ARRAY_FREE_WITH(declarations->types, type_free);
    free(declarations->list.items);
}

size_t scopes_entered_at(const struct scopes *scopes, uint64_t code,
                         const struct fresh_local **first)
{
    const struct fresh_local *locals = scopes->locals.items;
    size_t i, count = 0;
    BISECT(i, scopes->locals.count, locals[i].scope_start + CALL_BYTES < code);
    while (i + count < scopes->locals.count && locals[i + count].scope_start <= code)
        count++;
    *first = count > 0 ? &locals[i] : NULL;
    return count;
}

void image_free(struct image *image)
{
    for (size_t i = 0; i < image->variables.count; i++)
        free(image->variables.items[i].name);
    free(image->variables.items);
    free(image->imports.items);
    free(image->empty_loops.items);
    declarations_free(&image->declarations);
    free(image->scopes.locals.items);
#ifdef PGASIM_EMULATED
    bytecode_free(image->bytecode);
#endif
    lines_free(&image->lines);
    text_free(&image->file);
}

static int place_offset(const void *key, const void *item)
{
    uint64_t offset = *(const uint64_t *)key;
    const struct variable *variable = item;
    return offset < variable->span.offset ? -1 : !span_holds(variable->span, offset);
}

const struct variable *image_variable_at(const struct image *image, uint64_t offset)
{
    return ARRAY_FIND(image->variables, &offset, place_offset);
}

bool image_imports(const struct image *image, const char *pattern)
{
    for (size_t i = 0; i < image->imports.count; i++)
        if (fnmatch(pattern, image->imports.items[i].name, 0) == 0)
            return true;
    return false;
}
