/*
 * Linux limits a process's mappings, and loading thousands of copies takes many seconds. So the
 * cost of a PE is measured on a few, and a job that cannot fit is refused before the rest are
 * loaded.
 */
#include "model/arithmetic.h"
#include "sim/program/build/copy.h"
#include "traces/platform/engine.h"
#include "traces/support/file.h"

enum {
    SAMPLED_PES = 64,
    MAPPINGS_PER_GUARDED_STACK = 2
};

static struct text read_kernel_file(const char *path)
{
    struct text content = {0};
    file_read(path, SIZE_MAX, &content, &(struct problem){0});
    return content;
}

static long count_mappings(void)
{
    struct text list = read_kernel_file("/proc/self/maps");
    long count = (long)string_count(text_string(&list), "\n");
    text_free(&list);
    return count;
}

/* 0 if it is unknown. */
static long read_limit(void)
{
    struct text number = read_kernel_file("/proc/sys/vm/max_map_count");
    long limit = strtol(text_string(&number), NULL, 10);
    text_free(&number);
    return limit;
}

bool mappings_check(struct native *native, int loaded_pes, struct problem *problem)
{
    if (loaded_pes == GUARDED_PES)
        native->mappings_before_sample = count_mappings();
    if (loaded_pes != GUARDED_PES + SAMPLED_PES)
        return true;
    long in_use = count_mappings(), limit = read_limit();
    long per_copy = (in_use - native->mappings_before_sample) / SAMPLED_PES;
    long needed = in_use + per_copy * (native->pes - loaded_pes) +
                  MAPPINGS_PER_GUARDED_STACK * (long)smaller(native->pes, MOST_GUARDED_STACKS);
    return limit == 0 || needed <= limit ||
           problem_set(problem, STATUS_ENVIRONMENT,
                       "a C program on %d PEs needs about %ld memory mappings, and the system "
                       "allows %ld; use fewer PEs, or raise vm.max_map_count",
                       native->pes, needed, limit);
}
