#include "viz/timeline/parts.h"

#include "viz/timeline/read.h"

#include <stdlib.h>

/* Whether an item that began earlier still shows at an event. A crash does, for ever. */
static bool lasts_until(const struct timeline_item *item, int64_t seq)
{
    if (item->kind > ITEM_WAIT || item->lost)
        return item->fatal;
    int64_t last_seq = item->at[item->unhandled ? PHASE_HANDLED : PHASE_END].seq;
    return last_seq == NEVER || last_seq >= seq;
}

/* The part borrows the words of the whole. */
static void borrow_items(struct timeline *part, const struct timeline *whole, size_t first,
                         size_t end)
{
    size_t *places = alloc_resize(NULL, whole->items.count + 1, sizeof *places);
    int64_t cut_seq = end < whole->moments.count ? whole->moments.items[end].at.seq : INT64_MAX;
    part->items.count = part->moments.count = 0;
    for (size_t i = 0; i < whole->items.count; i++) {
        const struct timeline_item *item = &whole->items.items[i];
        places[i] = part->items.count;
        if (item->at->seq >= part->from.seq ? item->at->seq < cut_seq
                                            : lasts_until(item, part->from.seq))
            *ARRAY_PUSH(part->items) = *item;
    }
    for (size_t i = first; i < end; i++) {
        struct moment moment = whole->moments.items[i];
        size_t place = places[moment.item - whole->items.items];
        if (place == part->items.count)
            continue; /* only in a damaged trace */
        moment.item = &part->items.items[place];
        *ARRAY_PUSH(part->moments) = moment;
    }
    free(places);
}

void timeline_visit_parts(const struct timeline *whole, size_t max_events,
                          timeline_part_visitor *visit, void *context)
{
    struct text earlier = {0}, later = {0};
    text_add(&earlier, "the part before");
    text_add(&later, "the next part");
    struct timeline part = {.bare = whole->bare,
                            .has_times = whole->has_times,
                            .pes = whole->pes,
                            .has_others = whole->has_others,
                            .from = whole->from};
    const struct moment *moments = whole->moments.items;
    size_t first = 0, count = whole->moments.count;
    do {
        size_t end = count;
        if (count - first > max_events)
            end = first + timeline_count_before_cut(moments + first, max_events,
                                                    moments[first + max_events].at.time_ns);
        while (end < count && moments[end].at.seq == moments[end - 1].at.seq)
            end++;
        if (first > 0)
            part.from.seq = moments[first].at.seq;
        part.before = first > 0 ? earlier : whole->before;
        part.after = end < count ? later : whole->after;
        borrow_items(&part, whole, first, end);
        visit(context, &part, first > 0 ? part.from.seq : 0);
        first = end;
    } while (first < count);
    free(part.items.items);
    free(part.moments.items);
    text_free(&earlier);
    text_free(&later);
}
