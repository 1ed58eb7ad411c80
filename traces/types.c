#include "traces/types.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const type_kind_names[TYPE_KIND_COUNT] = {TYPE_KINDS(AS_NAME)};

void type_free(struct data_type *type)
{
    for (size_t i = 0; i < type->members.count; i++)
        free(type->members.items[i].name);
    free(type->members.items);
    free(type->name);
    free(type);
}

static uint64_t element_bytes(const struct data_type *type)
{
    return type->kind == TYPE_ARRAY && type->element ? type->element->size_bytes : 0;
}

static bool is_endless(const struct data_type *type)
{
    return type->kind == TYPE_ARRAY && type->size_bytes == 0;
}

static bool narrow(struct typed_range *range, const struct data_type *part, uint64_t start)
{
    uint64_t offset = range->offset - start;
    if (range->offset < start ||
        (!is_endless(part) &&
         (offset >= part->size_bytes || range->size_bytes > part->size_bytes - offset)))
        return false;
    *range = (struct typed_range){part, offset, range->size_bytes};
    return true;
}

/*
 * Narrows the range to the element or member that holds all of it, and gives that member, if it is
 * one. False if there is no such part.
 */
static bool type_step_in(struct typed_range *range, const struct type_member **member)
{
    const struct data_type *type = range->type;
    *member = NULL;
    if (element_bytes(type) > 0)
        return narrow(range, type->element, range->offset - range->offset % element_bytes(type));
    for (size_t i = 0; i < type->members.count; i++) {
        *member = &type->members.items[i];
        if (narrow(range, (*member)->type, (*member)->offset))
            return true;
    }
    return false;
}

/* For a range that is no single part of its type. */
static void add_rest(struct text *text, struct typed_range range)
{
    uint64_t each_bytes = range.type ? element_bytes(range.type) : 0;
    if (each_bytes > 0)
        text_format(text, "[%" PRIu64 "..%" PRIu64 "]", range.offset / each_bytes,
                    (range.offset + range.size_bytes - 1) / each_bytes);
    else if (range.offset > 0)
        text_format(text, "+%" PRIu64, range.offset);
}

void type_add_path(struct text *text, struct typed_range range)
{
    const struct type_member *member;
    range.size_bytes += range.size_bytes == 0;
    for (struct typed_range outer = range; range.type && type_step_in(&range, &member);
         outer = range) {
        if (!member) {
            text_format(text, "[%" PRIu64 "]", outer.offset / range.type->size_bytes);
        } else if (*member->name) {
            text_add(text, ".");
            text_add_printable(text, member->name);
        }
    }
    add_rest(text, range);
}

static bool ends_open(const struct data_type *type)
{
    return type->members.count > 0 && is_endless(type->members.items[type->members.count - 1].type);
}

const struct data_type *type_of_object(const struct data_type *type, uint64_t size_bytes)
{
    bool is_one = type && is_endless(type) && type->element &&
                  (size_bytes == type->element->size_bytes || ends_open(type->element));
    return is_one ? type->element : type;
}

static bool is_number(const struct data_type *type)
{
    return type->size_bytes > 0 && type->size_bytes <= sizeof(uint64_t) &&
           (type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED ||
            type->kind == TYPE_POINTER ||
            (type->kind == TYPE_FLOAT && type->size_bytes >= sizeof(float)));
}

void type_add_number(struct text *text, const struct data_type *type, uint64_t bits)
{
    uint64_t sign = (uint64_t)1 << (8 * type->size_bytes - 1);
    bits &= sign | (sign - 1);
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    union {
        uint32_t bits;
        float number;
    } slim = {(uint32_t)bits};
    if (type->kind == TYPE_SIGNED)
        text_format(text, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else if (type->kind == TYPE_UNSIGNED)
        text_format(text, "%" PRIu64, bits);
    else if (type->kind == TYPE_POINTER)
        text_format(text, "%#" PRIx64, bits);
    else
        text_format(text, "%g", type->size_bytes == sizeof(float) ? slim.number : wide.number);
}

bool type_add_value(struct text *text, struct typed_range range, uint64_t bits)
{
    const struct data_type *numbers[sizeof bits];
    const struct type_member *member;
    size_t count = 0;
    if (!range.type || range.size_bytes == 0 || range.size_bytes > sizeof bits)
        return false;
    for (uint64_t at = 0; at < range.size_bytes; at += numbers[count++]->size_bytes) {
        struct typed_range part = {range.type, range.offset + at, 1};
        while (type_step_in(&part, &member))
            continue;
        if (part.offset > 0 || !is_number(part.type) ||
            part.type->size_bytes > range.size_bytes - at)
            return false;
        numbers[count] = part.type;
    }
    text_add(text, count > 1 ? "{" : "");
    for (size_t i = 0, at = 0; i < count; at += numbers[i++]->size_bytes) {
        text_add(text, i > 0 ? ", " : "");
        type_add_number(text, numbers[i], bits >> 8 * at);
    }
    text_add(text, count > 1 ? "}" : "");
    return true;
}
