#include "sim/suite/discover.h"

#include "traces/support/file.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/* What cannot be read is wanted too, so that it shows up as a failure instead of going missing. */
static bool is_wanted(const FTSENT *entry, const char *unwanted)
{
    bool is_scenario = strcasecmp(path_ending(entry->fts_name), ".scn") == 0;
    if (entry->fts_info == FTS_F)
        return is_scenario && !is_same_file(entry->fts_statp, unwanted);
    return entry->fts_info == FTS_DNR ||
           (is_scenario && (entry->fts_info == FTS_NS || entry->fts_info == FTS_SLNONE));
}

bool discover(struct discovered *found, const char *path, const char *unwanted,
              struct problem *problem)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        *ARRAY_PUSH(found->paths) = alloc_string(path);
        return true;
    }
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        return problem_set(problem, STATUS_BAD_INPUT, "cannot read '%s': %s", path,
                           strerror(errno));
    size_t before = found->paths.count;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (is_wanted(entry, unwanted))
            *ARRAY_PUSH(found->paths) = alloc_string(entry->fts_path);
    }
    fts_close(walk);
    return found->paths.count > before ||
           problem_set(problem, STATUS_BAD_INPUT, "there is no .scn file in '%s'", path);
}

void discovered_free(struct discovered *found)
{
    for (size_t i = 0; i < found->paths.count; i++)
        free(found->paths.items[i]);
    free(found->paths.items);
}
