/*
 * Which calls of the program's own functions are under way. Each distinct chain of calls is made
 * once and kept, so that an access can remember its whole stack in one pointer.
 */
#include "sim/program/image/processor.h"
#include "sim/program/watch/watch.h"

#include <stdlib.h>
#include <string.h>

/* Recursion comes back to the chain that it had before, so that their number stays small. */
static struct known_chain *add_chain(struct guest *guest, struct known_chain *caller,
                                     const void *pc)
{
    struct known_chain *made = alloc_zeroed(1, sizeof *made);
    uint64_t code = (uintptr_t)pc - (uintptr_t)guest->copy->base;
    *made = (struct known_chain){.chain = {guest_site_of(guest, pc), &caller->chain},
                                 .code = code,
                                 .name = mix_bits(caller->name) + code,
                                 .stands_for = made,
                                 .next_sibling = caller->first_callee};
    for (const struct call_chain *at = &caller->chain; at; at = at->caller)
        if (((const struct known_chain *)at)->code == code)
            made->stands_for = (struct known_chain *)at;
    caller->first_callee = *ARRAY_PUSH(guest->native->chains) = made;
    return made;
}

static struct known_chain *chain_after(struct guest *guest, struct known_chain *caller,
                                       const void *pc)
{
    uint64_t code = (uintptr_t)pc - (uintptr_t)guest->copy->base;
    if (!span_holds(guest->native->image.code, code - 1))
        return caller;
    struct known_chain *callee = caller->first_callee;
    while (callee && callee->code != code)
        callee = callee->next_sibling;
    return (callee ? callee : add_chain(guest, caller, pc))->stands_for;
}

/* Also leaves those that a longjmp has passed. */
static void leave_calls_below(struct strand *strand, uintptr_t frame)
{
    struct call_stack *stack = &strand->stack;
    while (stack->calls.count > 0 && stack->calls.items[stack->calls.count - 1].frame < frame)
        stack->chain = stack->calls.items[--stack->calls.count].outer;
}

void calls_enter(struct strand *strand, const void *pc, uintptr_t frame)
{
    struct call_stack *stack = &strand->stack;
    leave_calls_below(strand, frame + 1);
    *ARRAY_PUSH(stack->calls) = (struct open_call){pc, frame, stack->chain};
    stack->chain = chain_after(strand->guest, stack->chain, pc);
}

void calls_leave(struct strand *strand, const void *pc, uintptr_t frame)
{
    struct call_stack *stack = &strand->stack;
    const struct access_state *access = &strand->access;
    leave_calls_below(strand, frame);
    if (stack->calls.count == 0)
        return;
    const struct open_call *call = &stack->calls.items[--stack->calls.count];
    stack->chain = call->outer;
    stack->exit_before = stack->last_exit;
    stack->last_exit = (struct function_exit){access->block_before, access->block_pc, pc, call->pc,
                                              access->blocks};
}

static bool has_return(const struct native *native, site_t site)
{
    const char *line = string_find_line(native_source_text(native, site), SITE_LINE(site));
    return memmem(line, strcspn(line, "\n"), "return", strlen("return"));
}

/*
 * Where a function has several returns, they all jump to one last block, which has the line of its
 * closing brace or none of its own. The block before it then ends with the return that was taken.
 */
site_t calls_last_return(const struct strand *strand)
{
    const struct guest *guest = strand->guest;
    const struct image *image = &guest->native->image;
    const struct function_exit *exit = &strand->stack.last_exit,
                               *callee = &strand->stack.exit_before;
    site_t last = guest_site_of(guest, exit->pc);
    /* gcc gives a function one more block, after it has said that it returns. */
    uint64_t own_blocks = exit->blocks - callee->blocks - (callee->pc && !image->is_from_clang);
    if (image->is_optimized || !last)
        return 0;
    if (own_blocks == 0 || (own_blocks == 1 && !callee->pc))
        return last;
    const uint8_t *last_block = exit->last_block;
    if (has_return(guest->native, last) &&
        guest_site_of(guest, last_block - PROCESSOR_CALL_BYTES) != last)
        return last;
    const void *from = own_blocks == 1 ? callee->returns_to : exit->block_before;
    return guest_site_of(guest, from)
               ? guest_site_of(guest, processor_find_like_call(from, last_block))
               : 0;
}
