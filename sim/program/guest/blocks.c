/*
 * An allocated block has no name or type of its own, so it takes those of a pointer to it: the one
 * declared on the line that allocates it, or else one that has come to hold its address by the
 * thread's next call of the library. What the first block gets, goes for all from that place.
 */
#include "model/arithmetic.h"
#include "sim/program/guest/guest.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_places(const void *one, const void *other)
{
    const struct block_name *a = one, *b = other;
    if (a->site != b->site)
        return ORDER_OF(a->site, b->site);
    return a->calls != b->calls ? ORDER_OF((uintptr_t)a->calls, (uintptr_t)b->calls)
                                : ORDER_OF(a->later_code, b->later_code);
}

/* NULL also if the line declares several. */
static const struct declaration *pointer_declared_at(const struct strand *strand, const void *pc,
                                                     site_t site)
{
    const struct declarations *all = &strand->guest->native->image.declarations;
    uint64_t code = (uintptr_t)pc - 1 - (uintptr_t)strand->guest->copy->base;
    const struct declaration *found = NULL;
    FOR_EACH (const struct declaration, at, all->list) {
        if (at->line != SITE_LINE(site) || !declaration_is_seen_at(at, code))
            continue;
        if (found || at->type->kind != TYPE_POINTER)
            return NULL;
        found = at;
    }
    return found;
}

static struct block_name *find(const struct native *native, const struct block_name *wanted)
{
    struct block_name **found = tfind(wanted, &native->block_names, compare_places);
    return found ? *found : NULL;
}

const struct block_name *block_name_find(const struct native *native, site_t site)
{
    const struct block_name *name = find(native, &(struct block_name){.site = site});
    return name && !name->shares_line ? name : NULL;
}

struct block_name *block_name_obtain(struct strand *strand, const void *pc,
                                     const struct call_chain *calls)
{
    struct native *native = strand->guest->native;
    site_t site = guest_site_of(strand->guest, pc);
    struct block_name wanted = {.site = site,
                                .calls = calls,
                                .code = site ? (uintptr_t)pc - (uintptr_t)strand->guest->copy->base
                                             : 0};
    struct block_name *name = find(native, &wanted);
    if (name && name->code != wanted.code) {
        name->shares_line = true;
        wanted.later_code = wanted.code;
        name = find(native, &wanted);
    }
    if (name)
        return name;
    name = alloc_zeroed(1, sizeof *name);
    *name = wanted;
    const struct declaration *pointer =
        wanted.later_code ? NULL : pointer_declared_at(strand, pc, site);
    if (pointer)
        snprintf(name->first_text, sizeof name->first_text, "%s", pointer->name);
    else
        snprintf(name->first_text, sizeof name->first_text, "block_of_line_%d", SITE_LINE(site));
    name->text = name->first_text;
    name->type = pointer ? pointer->type->element : NULL;
    name->is_settled = name->type != NULL; /* a void pointer may only be passing it on */
    alloc_checked(tsearch(name, &native->block_names, compare_places));
    return name;
}

/* The same on every PE. */
static uint64_t key_of(struct runtime *runtime, const struct block *block, struct place *place)
{
    host_locate(runtime->host, block->address, 1, place);
    return place->offset << 8 | (uint8_t)place->region;
}

static void announce(struct strand *strand, const struct block_name *name, const void *pointer)
{
    struct runtime *runtime = strand->thread->runtime;
    struct block *block = guest_mapping_of(strand->guest, pointer)
                              ? (struct block *)memheap_find_block(
                                    &runtime->memheap, guest_address_of(strand->guest, pointer))
                              : NULL;
    if (!block || !block->live)
        return;
    struct place place;
    const struct block_name **kept =
        table_obtain(runtime->host, &strand->guest->native->guests->block_names,
                     key_of(runtime, block, &place), sizeof(void *));
    *kept = name;
    block->name = name->text;
    if (name->is_settled)
        host_emit(runtime->host,
                  &(struct event){
                      EVENT_OBJECT_NAMED,
                      .object = {name->text, place.region, place.offset, block->size_bytes,
                                 type_of_object(name->type, block->size_bytes), name->first_text}});
}

void block_name_follow(struct strand *strand, struct block_name *name, const void *pointer)
{
    announce(strand, name, pointer);
    if (name->is_settled || !pointer)
        return;
    for (size_t i = 0; i < strand->unnamed.count; i++)
        if (strand->unnamed.items[i].name == name && !guest_mapping_of(strand->guest, pointer))
            return;
    struct unnamed_block *block = ARRAY_PUSH(strand->unnamed);
    *block = (struct unnamed_block){.name = name, .pointer = pointer};
    holders_find(&block->stale, strand->guest, pointer);
}

/* One that knows the type is best. One that had the address already pointed to an earlier block. */
static int merit_of(const struct holder *holder, const struct holders *stale)
{
    bool is_fresh = true;
    for (size_t i = 0; i < stale->list.count; i++)
        is_fresh &= stale->list.items[i].place != holder->place;
    return 1 + 2 * is_fresh + (holder->type != NULL);
}

static void settle(const struct guest *guest, const struct unnamed_block *block)
{
    struct holders holders = {0};
    holders_find(&holders, guest, block->pointer);
    int best = 0;
    FOR_EACH (const struct holder, at, holders.list) {
        if (merit_of(at, &block->stale) <= best)
            continue;
        best = merit_of(at, &block->stale);
        /* All the rows of a table come from one place, so their name cannot say which it is. */
        snprintf(block->name->row_text, sizeof block->name->row_text, "%s[]", at->name);
        block->name->text = at->is_element ? block->name->row_text : at->name;
        block->name->type = at->type;
    }
    block->name->is_settled = true;
    free(holders.list.items);
}

void block_names_settle(struct strand *strand)
{
    for (size_t i = 0; i < strand->unnamed.count; i++) {
        struct unnamed_block *block = &strand->unnamed.items[i];
        if (!block->name->is_settled)
            settle(strand->guest, block);
        announce(strand, block->name, block->pointer);
    }
    block_names_forget(strand);
}

void block_names_forget(struct strand *strand)
{
    while (strand->unnamed.count > 0)
        free(strand->unnamed.items[--strand->unnamed.count].stale.list.items);
}

struct object_part block_part_at(const struct guest *guest, uint64_t address)
{
    const struct thread *thread = guest->strands.count > 0 ? guest->strands.items[0]->thread : NULL;
    const struct block *block =
        thread ? memheap_find_block(&thread->runtime->memheap, address) : NULL;
    struct place place;
    const struct block_name **name = block ? table_find(&guest->native->guests->block_names,
                                                        key_of(thread->runtime, block, &place))
                                           : NULL;
    if (!name || (block->name != (*name)->text && block->name != (*name)->first_text))
        return (struct object_part){0};
    return (struct object_part){(*name)->text, type_of_object((*name)->type, block->size_bytes),
                                address - block->address};
}
