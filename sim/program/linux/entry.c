/* Calling into a program that the processor itself runs. */
#include "sim/program/libc/libc.h"

#include <unistd.h>

typedef int main_function(int count, char **arguments, char **environment);

int guest_call_main(const struct guest *guest, int count, char **arguments)
{
    const struct native *native = guest->native;
    uint8_t *base = guest->copy->base;
    main_function **constructors = (main_function **)(base + native->image.constructors.offset);
    for (size_t i = 0; i < native->image.constructors.size_bytes / sizeof *constructors; i++)
        constructors[i](count, arguments, environ);
    main_function *main = (main_function *)(uintptr_t)(base + native->image.main_offset);
    return main(count, arguments, environ);
}

void guest_call_destructors(const struct guest *guest)
{
    struct image_range span = guest->native->image.destructors;
    void (**destructors)(void) = (void (**)(void))(guest->copy->base + span.offset);
    for (size_t i = span.size_bytes / sizeof *destructors; i > 0; i--)
        destructors[i - 1]();
}
