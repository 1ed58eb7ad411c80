#include "sim/program/image/lines.h"

#include "model/arithmetic.h"
#include "traces/support/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum {
    MAX_SITE_FILES = 256,
    FOREIGN = -1
};

static int number_file(struct lines *lines, Dwarf_Die *unit, const char *name)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    struct text path = {0};
    text_format(&path, "%s/", folder ? folder : ".");
    size_t folder_length = path.length;
    if (name[0] == '/' && !string_starts_with(name, path.bytes)) {
        text_clear(&path);
        folder_length = 0;
    }
    text_add(&path, name[0] == '/' ? name + folder_length : name);

    size_t number = 0;
    while (number < lines->files.count && strcmp(lines->files.items[number].path, path.bytes) != 0)
        number++;
    bool foreign = string_starts_with(path.bytes, "/usr/include/") ||
                   string_starts_with(path.bytes, "/usr/lib/") ||
                   (size_t)lines->first_file + number >= MAX_SITE_FILES;
    if (!foreign && number == lines->files.count)
        *ARRAY_PUSH(lines->files) =
            (struct line_file){alloc_string(path.bytes + folder_length), alloc_string(path.bytes)};
    text_free(&path);
    return foreign ? FOREIGN : (int)number;
}

static site_t site_in(const struct lines *lines, int file, int line)
{
    bool is_known = file != FOREIGN && line > 0 && line <= SITE_LINE(UINT32_MAX);
    return is_known ? SITE(lines->first_file + file, line) : 0;
}

static void add_row(struct lines *lines, uint64_t offset, site_t site)
{
    /* A sequence's end must not hide the start of the next, whichever was read first. */
    uint32_t order = site ? (uint32_t)lines->rows.count + 1 : 0;
    *ARRAY_PUSH(lines->rows) = (struct line_row){offset, site, order};
}

/* Code with no line of the program's own counts as part of the line before it. */
static void read_unit(struct lines *lines, Dwarf_Die *unit)
{
    Dwarf_Lines *table;
    size_t count;
    const char *last_name = dwarf_diename(unit);
    if (!last_name || dwarf_getsrclines(unit, &table, &count) != 0)
        return;
    int file = number_file(lines, unit, last_name); /* ahead of the headers that it includes */
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(table, i);
        const char *name = dwarf_linesrc(row, NULL, NULL);
        Dwarf_Addr offset;
        int line;
        bool ends;
        if (!name || dwarf_lineaddr(row, &offset) || dwarf_lineno(row, &line) ||
            dwarf_lineendsequence(row, &ends))
            continue;
        if (name != last_name)
            file = number_file(lines, unit, last_name = name);
        site_t site = ends ? 0 : site_in(lines, file, line);
        if (site || ends)
            add_row(lines, offset, site);
    }
}

static int compare_rows(const void *one, const void *other)
{
    const struct line_row *a = one, *b = other;
    return ORDER_THEN(ORDER_OF(a->offset, b->offset), ORDER_OF(a->order, b->order));
}

void lines_read(struct lines *lines, struct Dwarf *dwarf, int first_file)
{
    lines->first_file = first_file;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        read_unit(lines, &unit);
    ARRAY_SORT(lines->rows, compare_rows);
}
