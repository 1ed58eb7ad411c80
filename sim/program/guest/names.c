/* Speaking of the program in its own terms: lines and variables. */
#include "sim/program/guest/guest.h"

site_t guest_site_of(const struct guest *guest, const void *pc)
{
    const struct image *image = &guest->native->image;
    uint64_t offset = (uintptr_t)pc - 1 - (uintptr_t)guest->copy->base;
    return span_holds(image->code, offset) ? lines_site_at(&image->lines, offset) : 0;
}

const struct variable *guest_variable_at(const struct guest *guest, const void *pointer)
{
    const struct image *image = &guest->native->image;
    uint64_t offset = (uintptr_t)pointer - (uintptr_t)guest->copy->base;
    return span_holds(image->statics, offset) ? image_variable_at(image, offset) : NULL;
}

struct site_words native_site_words(const struct native *native, site_t site)
{
    struct site_words words;
    int file = SITE_FILE(site) - native->first_source;
    if (file > 0)
        snprintf(words.text, sizeof words.text, "%s:%d", native->image.lines.files.items[file].name,
                 SITE_LINE(site));
    else
        snprintf(words.text, sizeof words.text, "line %d", SITE_LINE(site));
    return words;
}

const char *native_source_text(const struct native *native, site_t site)
{
    return site ? native->texts.items[SITE_FILE(site) - native->first_source] : NULL;
}
