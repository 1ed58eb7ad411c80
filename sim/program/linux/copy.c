/* Each copy is a file in memory, loaded by dlopen so that debuggers know about it. */
#include "sim/program/build/copy.h"

#include "sim/program/build/bindings.h"
#include "traces/platform/pages.h"
#include "traces/support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* A debugger reads a copy through its descriptor, and there may be only 1,024 of those. */
    DEBUGGABLE_PES = 64
};

static int write_file(const char *bytes, size_t size_bytes)
{
    int descriptor = memfd_create("pgasim-program", MFD_CLOEXEC);
    if (descriptor < 0 || descriptor_write(descriptor, bytes, size_bytes))
        return descriptor;
    close(descriptor);
    return -1;
}

/*
 * dlopen returns the old copy for a path that it knows, and descriptors are reused. So each path
 * spells a serial number in binary, with steps that lead nowhere.
 */
static void *open_under_new_path(int descriptor)
{
    static uint64_t serial;
    struct text path = {0};
    text_format(&path, "/proc/%d/fd/", (int)getpid());
    for (uint64_t bits = serial++; bits > 0; bits >>= 1)
        text_add(&path, bits & 1 ? "./" : "/");
    text_format(&path, "%d", descriptor);
    void *handle = dlopen(path.bytes, RTLD_NOW | RTLD_LOCAL);
    text_free(&path);
    return handle;
}

static uint8_t *base_of(void *handle)
{
    struct link_map *map;
    dlinfo(handle, RTLD_DI_LINKMAP, &map);
    return (uint8_t *)map->l_addr;
}

uint8_t *copy_load_alone(const struct image *image, struct problem *problem)
{
    int descriptor = write_file(image->file.bytes, image->file.length);
    void *handle = descriptor < 0 ? NULL : open_under_new_path(descriptor);
    if (!handle)
        problem_set(problem, STATUS_ENVIRONMENT, "cannot load the plug-in: %s",
                    descriptor < 0 ? strerror(errno) : dlerror());
    return handle ? base_of(handle) : NULL;
}

static void bind_imports(const struct copy *copy, const struct image *image, struct guest *guest)
{
    FOR_EACH (const struct import, import, image->imports) {
        uintptr_t target;
        memcpy(&target, copy->base + import->offset, sizeof target);
        target = binding_resolve(import, guest, target);
        memcpy(copy->base + import->offset, &target, sizeof target);
    }
}

bool copy_load(struct copy *copy, const struct image *image, struct guest *guest,
               struct problem *problem)
{
    bool debuggable = guest->pe < DEBUGGABLE_PES;
    int descriptor =
        write_file(image->file.bytes, debuggable ? image->file.length : image->loaded_bytes);
    if (descriptor < 0)
        return problem_set(problem, STATUS_ENVIRONMENT, "cannot copy the program for PE %d: %s",
                           guest->pe, strerror(errno));
    copy->handle = open_under_new_path(descriptor);
    copy->descriptor = copy->handle && debuggable ? descriptor : -1;
    if (copy->descriptor < 0)
        close(descriptor);
    if (!copy->handle)
        return problem_set(problem, STATUS_ENVIRONMENT, "cannot load the program for PE %d: %s%s",
                           guest->pe, dlerror(),
                           debuggable ? "" : "; use fewer PEs, or raise vm.max_map_count");

    copy->base = base_of(copy->handle);
    if (guest->pe < GUARDED_PES)
        mprotect(copy->base + image->guard.offset, image->guard.size_bytes, PROT_NONE);
    bind_imports(copy, image, guest);
    copy->initial = alloc_zeroed(1, image->initialized.size_bytes);
    memcpy(copy->initial, copy->base + image->initialized.offset, image->initialized.size_bytes);
    return true;
}

void copy_restore(const struct copy *copy, const struct image *image)
{
    uint8_t *data = copy->base + image->writable.offset;
    memcpy(data, copy->initial, image->initialized.size_bytes);
    pages_clear(data + image->initialized.size_bytes,
                image->writable.size_bytes - image->initialized.size_bytes);
}

void copy_unload(struct copy *copy, const struct image *image)
{
    if (!copy->handle)
        return;
    copy_restore(copy, image); /* the program may have overwritten what dlclose reads */
    dlclose(copy->handle);
    if (copy->descriptor >= 0)
        close(copy->descriptor);
    free(copy->initial);
}
