/* What had to wait for the number of PEs: the sizes and places of objects, and who runs a block. */
#include "sim/scenario/interpreter.h"
#include "sim/scenario/loader.h"

#include <inttypes.h>

bool loader_evaluate(const struct loader *loader, const struct script *script,
                     const struct expression *expression, int64_t *value)
{
    return evaluate_constant(script, expression, loader->settings->config.pes, value) ||
           script_error(script, expression->span, loader->problem, "division by zero");
}

static bool fail_no_such_pe(const struct loader *loader, const struct script *script,
                            struct span span, int64_t pe)
{
    int pes = loader->settings->config.pes;
    return script_error(script, span, loader->problem,
                        "there is no PE %" PRId64 ": with 'pes %d' they are 0..%d%s", pe, pes,
                        pes - 1, pe > 0 ? "; raise 'pes'" : "");
}

bool loader_evaluate_pe(const struct loader *loader, const struct script *script,
                        const struct expression *expression, int *pe)
{
    int64_t value;
    if (!loader_evaluate(loader, script, expression, &value))
        return false;
    *pe = (int)value;
    return (value >= 0 && value < loader->settings->config.pes) ||
           fail_no_such_pe(loader, script, expression->span, value);
}

static bool measure(struct loader *loader, struct object *object)
{
    const struct expression *length = &object->length.expression;
    int64_t count = 1;
    if (length->length > 0 && !loader_evaluate(loader, loader->script, length, &count))
        return false;
    object->words =
        object->length.in_bytes ? ((uint64_t)count + WORD_BYTES - 1) / WORD_BYTES : (uint64_t)count;
    if (count < 1 || object->words > MAX_OBJECT_WORDS)
        return script_error(loader->script, length->span, loader->problem,
                            "'%.60s' cannot have %" PRId64
                            " %s: it needs at least one, and the limit is %s",
                            object->name, count, object->length.in_bytes ? "bytes" : "words",
                            format_size(MAX_SEGMENT_BYTES).text);
    return true;
}

static bool choose_static_segment(struct loader *loader, struct object *object)
{
    struct memory_plan *plan = &loader->settings->plan;
    const struct expression *written = &object->static_number;
    int64_t number = 1;
    if (written->length > 0 && !loader_evaluate(loader, loader->script, written, &number))
        return false;
    int limit = loader->settings->config.max_segments;
    int room = limit - 1 - (plan->device_bytes > 0);
    if (number < 1 || number > room)
        return script_error(loader->script, written->span, loader->problem,
                            "there is no static segment %" PRId64
                            ": the limit is %d segments in all, which leaves 1..%d; max-segments "
                            "raises it, up to %d",
                            number, limit, room, MAX_SEGMENTS);
    if (number > plan->static_count && loader_given(loader, "static-segments", NONE))
        return script_error(loader->script, written->span, loader->problem,
                            "there is no static segment %" PRId64
                            ": static-segments is %d; raise it",
                            number, plan->static_count);
    if (number > plan->static_count)
        plan->static_count = (int)number;
    object->static_index = (int)number - 1;
    return true;
}

static bool place_after(struct loader *loader, struct object *object, uint64_t *used_bytes,
                        uint64_t room_bytes, const char *limit)
{
    object->offset = *used_bytes;
    *used_bytes += object->words * WORD_BYTES;
    return *used_bytes <= room_bytes ||
           script_error(loader->script, object->span, loader->problem,
                        "'%.60s' does not fit: with it the objects need %s, but %s is %s",
                        object->name, quantity_format(DIMENSION_SIZE, *used_bytes).text, limit,
                        quantity_format(DIMENSION_SIZE, room_bytes).text);
}

static bool place_static(struct loader *loader, struct object *object, uint64_t *used_bytes)
{
    struct memory_plan *plan = &loader->settings->plan;
    bool fixed = loader_given(loader, "static-size", NONE);
    if (!choose_static_segment(loader, object) ||
        !place_after(loader, object, &used_bytes[object->static_index],
                     fixed ? plan->static_bytes : MAX_SEGMENT_BYTES,
                     fixed ? "static-size" : "the limit on a segment"))
        return false;
    if (used_bytes[object->static_index] > plan->static_bytes)
        plan->static_bytes = used_bytes[object->static_index];
    return true;
}

bool load_objects(struct loader *loader)
{
    struct script *script = loader->script;
    uint64_t static_bytes[MAX_SEGMENTS] = {0};
    FOR_EACH (struct object, object, script->objects)
        if (!measure(loader, object) ||
            (object->storage == STORAGE_STATIC && !place_static(loader, object, static_bytes)) ||
            (object->storage == STORAGE_PRIVATE &&
             !place_after(loader, object, &script->private_bytes,
                          loader->settings->max_memory_bytes, "the limit max-memory")))
            return false;
    return true;
}

/* Run with fewer PEs than it was written for, a file just loses the PEs that are gone. */
static bool settle_range(struct loader *loader, struct pe_range *range)
{
    const struct script *script = loader->script;
    int pes = loader->settings->config.pes;
    if (!loader_evaluate(loader, script, &range->first, &range->low) ||
        !loader_evaluate(loader, script, &range->last, &range->high))
        return false;
    if (range->high < range->low)
        return range->high + 1 == range->low || pes != loader->written_pes ||
               script_error(script, range->first.span, loader->problem,
                            "this range runs backwards; write the lower PE first");
    if (range->low >= 0 && range->high < pes)
        return true;
    if (pes == loader->written_pes)
        return range->low < 0 ? fail_no_such_pe(loader, script, range->first.span, range->low)
                              : fail_no_such_pe(loader, script, range->last.span, range->high);
    if (range->low >= pes && loader->scenario->notice.length == 0)
        text_format(&loader->scenario->notice,
                    "%s:%d: note: there is no PE %" PRId64
                    " in this run, so nobody runs its block\n",
                    script->path, range->first.span.line, range->low);
    return true;
}

static bool blocks_overlap(const struct block_of_pes *a, const struct block_of_pes *b)
{
    for (const struct pe_range *x = a->ranges; x; x = x->next)
        for (const struct pe_range *y = b->ranges; y; y = y->next)
            if (x->low <= y->high && y->low <= x->high)
                return true;
    return !a->ranges || !b->ranges;
}

static bool check_inheritance(struct loader *loader, const struct inheritance *use)
{
    const struct block_of_pes *blocks = loader->script->blocks.items;
    for (const struct creation *creation = use->creations; creation; creation = creation->earlier)
        if (blocks_overlap(&blocks[creation->block], &blocks[use->block]))
            return true;
    return script_error(
        loader->script, use->span, loader->problem,
        "'%.60s' (line %d) was created only on other PEs; each PE has its own variables, so "
        "share a value through memory",
        use->symbol->name, use->symbol->line);
}

bool load_blocks(struct loader *loader)
{
    struct script *script = loader->script;
    for (size_t i = 0; i < script->blocks.count; i++)
        for (struct pe_range *range = script->blocks.items[i].ranges; range; range = range->next)
            if (!settle_range(loader, range))
                return false;
    bool as_written = loader->settings->config.pes == loader->written_pes;
    for (size_t i = 0; as_written && i < script->inheritances.count; i++)
        if (!check_inheritance(loader, &script->inheritances.items[i]))
            return false;
    return true;
}
