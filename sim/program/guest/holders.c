/* Finding the variables that hold a pointer: in the calling thread's frames, and among statics. */
#include "sim/program/guest/guest.h"

#include <string.h>

struct holder_search {
    const struct guest *guest;
    const void *wanted;
    struct holders *found;
};

struct holder_name {
    const char *text;
    bool is_element;
};

static bool is_readable(const struct guest *guest, const uint8_t *bytes, uint64_t size_bytes)
{
    return !guest_is_foreign(guest, bytes) && !guest_is_foreign(guest, bytes + size_bytes - 1) &&
           (uintptr_t)bytes - (uintptr_t)guest->copy->base >= guest->native->image.statics.offset;
}

/* With `follows`, it also looks into what the pointers there point to. */
static void search_value(struct holder_search *search, struct holder_name name,
                         const struct data_type *type, const uint8_t *bytes, bool follows)
{
    if (!type_holds_pointers(type))
        return;
    FOR_EACH (const struct type_member, member, type->members)
        search_value(search, (struct holder_name){.text = member->name}, member->type,
                     bytes + member->offset, follows);
    for (uint64_t at = 0; type->kind == TYPE_ARRAY && at < type->size_bytes;
         at += type->element->size_bytes)
        search_value(search, (struct holder_name){name.text, true}, type->element, bytes + at,
                     follows);
    if (type->kind != TYPE_POINTER)
        return;
    const uint8_t *pointer;
    memcpy(&pointer, bytes, sizeof pointer);
    const struct data_type *target = type->element ? type->element->element : NULL;
    if (pointer == search->wanted)
        *ARRAY_PUSH(search->found->list) =
            (struct holder){bytes, name.text, type->element, name.is_element};
    else if (follows && pointer && target &&
             is_readable(search->guest, pointer, target->size_bytes))
        search_value(search, (struct holder_name){name.text, true}, target, pointer, false);
}

static void search_local(void *search, const struct declaration *local, const uint8_t *bytes)
{
    search_value(search, (struct holder_name){.text = local->name}, local->type, bytes, true);
}

void holders_find(struct holders *found, const struct guest *guest, const void *pointer)
{
    struct holder_search search = {.guest = guest, .wanted = pointer, .found = found};
    const struct image *image = &guest->native->image;
    FOR_EACH (const struct declaration, global, image->declarations.list)
        if (global->base == BASE_IMAGE && span_holds(image->writable, (uint64_t)global->offset))
            search_value(&search, (struct holder_name){.text = global->name}, global->type,
                         guest->copy->base + global->offset, true);
    stack_visit_locals(guest, search_local, &search);
}
