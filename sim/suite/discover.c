#include "sim/suite/discover.h"

#include "traces/support/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A folder that is being read, within those above it. A link may lead back to one of them. */
struct open_folder {
    struct stat status;
    const struct open_folder *parent;
};

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void visit(struct discovered *found, const char *path, const char *ending,
                  const struct open_folder *parent);

static void read_folder(struct discovered *found, const char *path, const char *ending,
                        const struct open_folder *folder)
{
    for (const struct open_folder *above = folder->parent; above; above = above->parent)
        if (is_same(&above->status, &folder->status))
            return;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        *ARRAY_PUSH(found->paths) = alloc_string(path);
    for (int i = 0; i < count; i++) {
        char *child =
            string_format("%s%s%s", path, *path_name(path) ? "/" : "", entries[i]->d_name);
        visit(found, child, ending, folder);
        free(child);
        free(entries[i]);
    }
    free(entries);
}

/* What cannot be read is wanted too, so that it shows up as a failure instead of going missing. */
static void visit(struct discovered *found, const char *path, const char *ending,
                  const struct open_folder *parent)
{
    struct open_folder here = {.parent = parent};
    bool exists = stat(path, &here.status) == 0;
    if (exists && S_ISDIR(here.status.st_mode))
        read_folder(found, path, ending, &here);
    else if ((!ending || path_has_ending(path, ending)) &&
             (!exists || S_ISREG(here.status.st_mode)))
        *ARRAY_PUSH(found->paths) = alloc_string(path);
}

void discover_files(struct discovered *found, const char *folder)
{
    visit(found, folder, NULL, NULL);
}

bool discover(struct discovered *found, const char *path, struct problem *problem)
{
    struct open_folder root = {0};
    size_t before = found->paths.count;
    if (stat(path, &root.status) == 0 && S_ISDIR(root.status.st_mode))
        read_folder(found, path, ".scn", &root);
    else
        *ARRAY_PUSH(found->paths) = alloc_string(path);
    return found->paths.count > before ||
           problem_set(problem, STATUS_BAD_INPUT, "there is no .scn file in '%s'", path);
}
