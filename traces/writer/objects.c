#include "traces/writer/objects.h"

#include "model/arithmetic.h"
#include "traces/types.h"

#include <search.h>
#include <stdlib.h>

/* An address at which an object has begun, and the one that is there now. */
struct object_place {
    int segment;
    uint64_t offset;
    int late_frees; /* PEs that have yet to free the object that was here before */

    int64_t id; /* 0 if there is none */
    const char *name;
    const struct data_type *type;
    uint64_t size_bytes, created_ns;
};

struct allocating_call {
    uint64_t op;
    const char *name;
};

struct written_type {
    const struct data_type *type;
    int64_t id;
};

static int compare_types(const void *left, const void *right)
{
    const struct written_type *a = left, *b = right;
    return ORDER_OF((uintptr_t)a->type, (uintptr_t)b->type);
}

/* Writes the type after its parts, unless that has been done, and returns its id. */
static int64_t write_type(struct objects *objects, const struct data_type *type)
{
    struct written_type **found =
        tfind(&(struct written_type){type, 0}, &objects->types, compare_types);
    if (found)
        return (*found)->id;
    int64_t element = type->kind == TYPE_ARRAY ? write_type(objects, type->element) : 0;
    for (size_t i = 0; i < type->members.count; i++)
        write_type(objects, type->members.items[i].type);
    struct written_type *written = alloc_zeroed(1, sizeof *written);
    *written = (struct written_type){type, ++objects->type_count};
    alloc_checked(tsearch(written, &objects->types, compare_types));
    SINK_ADD(objects->sink, TABLE_TYPES, cell_id(written->id),
             cell_name(type_kind_names[type->kind]), cell_name(type->name),
             cell_integer(type->size_bytes), cell_id(element));
    for (size_t i = 0; i < type->members.count; i++) {
        const struct type_member *member = &type->members.items[i];
        SINK_ADD(objects->sink, TABLE_TYPE_MEMBERS, cell_id(written->id), cell_integer(i),
                 cell_name(member->name), cell_integer(member->offset),
                 cell_id(write_type(objects, member->type)));
    }
    return written->id;
}

static int compare_places(const void *left, const void *right)
{
    const struct object_place *a = left, *b = right;
    return ORDER_THEN(ORDER_OF(a->segment, b->segment), ORDER_OF(a->offset, b->offset));
}

static struct object_place *place_of(struct objects *objects, const struct event *event)
{
    struct object_place wanted = {.segment = event->object.segment, .offset = event->object.offset};
    struct object_place **found = tfind(&wanted, &objects->places, compare_places);
    if (found)
        return *found;
    struct object_place *place = alloc_zeroed(1, sizeof *place);
    *place = wanted;
    alloc_checked(tsearch(place, &objects->places, compare_places));
    return place;
}

static void write_object(struct objects *objects, struct object_place *place, struct cell freed_ns)
{
    SINK_ADD(objects->sink, TABLE_OBJECTS, cell_id(place->id), cell_name(place->name),
             cell_index(place->segment), cell_integer(place->offset),
             cell_integer(place->size_bytes), cell_integer(place->created_ns), freed_ns);
    if (place->type)
        SINK_ADD(objects->sink, TABLE_OBJECT_TYPES, cell_id(place->id),
                 cell_id(write_type(objects, place->type)));
    place->id = 0;
}

void objects_hear_created(struct objects *objects, const struct event *event)
{
    struct object_place *place = place_of(objects, event);
    if (place->id != 0)
        return;
    place->id = ++objects->count;
    place->name = event->object.name;
    place->type = event->object.type;
    place->size_bytes = event->object.size_bytes;
    place->created_ns = event->time_ns;
}

void objects_hear_allocating(struct objects *objects, const struct event *event)
{
    *ARRAY_PUSH(objects->calls) = (struct allocating_call){event->origin.op, event->call->symbol};
}

void objects_hear_named(struct objects *objects, const struct event *event)
{
    struct object_place *place = place_of(objects, event);
    place->name = event->object.name;
    place->type = event->object.type;
    size_t kept = 0;
    for (size_t i = 0; i < objects->calls.count; i++) {
        struct allocating_call call = objects->calls.items[i];
        if (call.name == place->name)
            continue;
        if (call.name == event->object.former_name)
            sink_rename_op(objects->sink, call.op, place->name);
        else
            objects->calls.items[kept++] = call;
    }
    objects->calls.count = kept;
}

void objects_hear_freed(struct objects *objects, const struct event *event)
{
    struct object_place *place = place_of(objects, event);
    if (place->late_frees > 0) {
        place->late_frees--;
    } else if (place->id != 0) {
        write_object(objects, place, cell_integer(event->time_ns));
        place->late_frees = objects->pes - 1;
    }
}

void objects_finish(struct objects *objects)
{
    while (objects->places) {
        struct object_place *place = *(struct object_place **)objects->places;
        if (place->id != 0)
            write_object(objects, place, cell_null());
        tdelete(place, &objects->places, compare_places);
        free(place);
    }
    tdestroy(objects->types, free);
    free(objects->calls.items);
}
