#include "traces/platform/pages.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CLEAR_BY_HAND_BYTES = 256 << 10 /* up to this, memset is cheaper than new pages */
};

/* With a place, the new pages replace what was there. */
static void *map_zeroes(void *place, size_t size_bytes)
{
    void *pages =
        mmap(place, size_bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0), -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size_bytes, MADV_NOHUGEPAGE); /* most stay nearly empty */
    return pages;
}

void *pages_reserve(size_t size_bytes)
{
    return map_zeroes(NULL, size_bytes);
}

void pages_release(void *pages, size_t size_bytes)
{
    munmap(pages, size_bytes);
}

void pages_clear(uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes > CLEAR_BY_HAND_BYTES) {
        size_t page_bytes = (size_t)getpagesize();
        size_t head_bytes = -(uintptr_t)bytes % page_bytes;
        size_t body_bytes = (size_bytes - head_bytes) / page_bytes * page_bytes;
        if (map_zeroes(bytes + head_bytes, body_bytes)) {
            memset(bytes, 0, head_bytes);
            bytes += head_bytes + body_bytes;
            size_bytes -= head_bytes + body_bytes;
        }
    }
    memset(bytes, 0, size_bytes);
}

const char pages_limit_name[] = "`ulimit -v`", pages_limit_cure[] = "raise it";

uint64_t pages_limit_bytes(void)
{
    static uint64_t limit_bytes;
    if (limit_bytes == 0) {
        struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
        getrlimit(RLIMIT_AS, &limit);
        limit_bytes = limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur;
    }
    return limit_bytes;
}

void pages_prepare_for_thread(void)
{
    if (pages_limit_bytes() != UINT64_MAX)
        mallopt(M_ARENA_MAX, 1);
}
