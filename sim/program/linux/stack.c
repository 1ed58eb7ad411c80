/* Walking the stack with the compiler's unwinder, which also passes through signal handlers. */
#include "sim/program/guest/guest.h"
#include "sim/program/image/processor.h"

#include <unwind.h>

struct stack_walk {
    const struct guest *guest;
    struct stack_frame *frames;
    size_t count, capacity;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct stack_walk *walk = argument;
    int interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    pc += interrupted != 0;
    if (span_holds(walk->guest->native->image.code, pc - 1 - (uintptr_t)walk->guest->copy->base))
        walk->frames[walk->count++] =
            (struct stack_frame){(const void *)pc, (const uint8_t *)_Unwind_GetCFA(context),
                                 processor_hash_registers(context)};
    return walk->count < walk->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t stack_find_frames(const struct guest *guest, struct stack_frame *frames, size_t capacity)
{
    struct stack_walk walk = {guest, frames, 0, capacity};
    _Unwind_Backtrace(visit, &walk);
    return walk.count;
}

struct base_search {
    const struct guest *guest;
    bool has_passed_program;
    uint8_t *base;
};

static _Unwind_Reason_Code visit_caller(struct _Unwind_Context *context, void *argument)
{
    struct base_search *search = argument;
    uintptr_t code = _Unwind_GetIP(context) - 1 - (uintptr_t)search->guest->copy->base;
    if (search->has_passed_program) {
        search->base = (uint8_t *)_Unwind_GetCFA(context);
        return _URC_END_OF_STACK;
    }
    search->has_passed_program = span_holds(search->guest->native->image.code, code);
    return _URC_NO_REASON;
}

uint8_t *stack_find_base(const struct guest *guest)
{
    struct base_search search = {.guest = guest};
    _Unwind_Backtrace(visit_caller, &search);
    return search.base;
}

struct local_walk {
    const struct guest *guest;
    local_visitor *visit;
    void *argument;
    uint64_t code; /* where the frame that is to be visited next stands, or 0 */
    uintptr_t frame_pointer;
};

/* A frame's own base is known only once the walk has come to its caller. */
static _Unwind_Reason_Code visit_locals(struct _Unwind_Context *context, void *argument)
{
    struct local_walk *walk = argument;
    const struct image *image = &walk->guest->native->image;
    for (size_t i = 0; walk->code && i < image->declarations.list.count; i++) {
        const struct declaration *local = &image->declarations.list.items[i];
        uintptr_t base =
            local->base == BASE_FRAME_POINTER ? walk->frame_pointer : _Unwind_GetCFA(context);
        if (local->base != BASE_UNKNOWN && declaration_is_seen_at(local, walk->code))
            walk->visit(walk->argument, local, (const uint8_t *)(base + (uintptr_t)local->offset));
    }
    uint64_t code = _Unwind_GetIP(context) - 1 - (uintptr_t)walk->guest->copy->base;
    walk->code = span_holds(image->code, code) ? code : 0;
    if (walk->code && PROCESSOR_FRAME_POINTER >= 0)
        walk->frame_pointer = _Unwind_GetGR(context, PROCESSOR_FRAME_POINTER);
    return _URC_NO_REASON;
}

void stack_visit_locals(const struct guest *guest, local_visitor *visitor, void *argument)
{
    _Unwind_Backtrace(visit_locals,
                      &(struct local_walk){.guest = guest, .visit = visitor, .argument = argument});
}
