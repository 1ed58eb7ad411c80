#include "traces/support/file.h"

#include "traces/support/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_DRAFTS = 1000 /* of one target at one time */
};

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *path_ending(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool path_has_ending(const char *path, const char *ending)
{
    return path && strcasecmp(path_ending(path), ending) == 0;
}

char *path_with_ending(const char *path, const char *ending)
{
    return string_format("%.*s%s", (int)(path_ending(path) - path), path, ending);
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool stat_folder_of(const char *path, struct stat *status)
{
    char *folder = string_format("%.*s.", (int)(path_name(path) - path), path);
    bool found = stat(folder, status) == 0;
    free(folder);
    return found;
}

bool paths_are_one_file(const char *one, const char *other)
{
    struct stat first, second;
    if (stat(one, &first) == 0)
        return stat(other, &second) == 0 && is_same(&first, &second);
    return strcmp(path_name(one), path_name(other)) == 0 && stat_folder_of(one, &first) &&
           stat_folder_of(other, &second) && is_same(&first, &second);
}

bool path_is_among(const char *path, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (paths_are_one_file(path, paths[i]))
            return true;
    return false;
}

bool path_is_open_as(const char *path, int descriptor)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && is_same(&opened, &named);
}

bool file_read(const char *path, size_t max_bytes, struct text *content, struct problem *problem)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    size_t total = 0;
    char block[16384];
    while (descriptor >= 0 && total <= max_bytes &&
           (got = read(descriptor, block, sizeof block)) > 0) {
        text_add_bytes(content, block, (size_t)got);
        total += (size_t)got;
    }
    if (got < 0)
        problem_set(problem, STATUS_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
    else if (got > 0)
        problem_set(problem, STATUS_BAD_INPUT, "'%s' is larger than the limit of %s", path,
                    format_size(max_bytes).text);
    if (descriptor >= 0)
        close(descriptor);
    return got == 0;
}

static bool cannot_write(const char *path, struct problem *problem)
{
    return problem_set(problem, errno == EISDIR ? STATUS_BAD_INPUT : STATUS_ENVIRONMENT,
                       "cannot write '%s': %s", path, strerror(errno));
}

bool descriptor_write(int descriptor, const char *bytes, size_t size_bytes)
{
    while (size_bytes > 0) {
        ssize_t written = write(descriptor, bytes, size_bytes);
        if (written < 0)
            return false;
        bytes += written;
        size_bytes -= (size_t)written;
    }
    return true;
}

static bool write_in_place(const char *path, const void *bytes, size_t size_bytes,
                           struct problem *problem)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(path, problem);
    bool ok = descriptor_write(descriptor, bytes, size_bytes) || cannot_write(path, problem);
    close(descriptor);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size_bytes, struct problem *problem)
{
    /* Replacing it would lose what the shell is appending to, and all that is printed. */
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (path_is_open_as(path, descriptor)) {
            fflush(stdout);
            return descriptor_write(descriptor, bytes, size_bytes) || cannot_write(path, problem);
        }
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_in_place(path, bytes, size_bytes, problem);
    struct draft draft;
    if (!draft_open(&draft, path, problem))
        return false;
    if (descriptor_write(draft.descriptor, bytes, size_bytes))
        return draft_publish(&draft, problem);
    cannot_write(path, problem);
    draft_discard(&draft);
    return false;
}

static bool is_named(int descriptor, const char *path)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && is_same(&opened, &named);
}

/* A draft is locked for as long as its writer lives, so one that can be locked is litter. */
static void remove_if_abandoned(const char *path)
{
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_named(descriptor, path))
        unlink(path);
    close(descriptor);
}

/* A new, locked file; or -1, with errno EEXIST if another process has the name. */
static int claim(const char *path)
{
    remove_if_abandoned(path);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return -1;
    bool contested = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!contested && is_named(descriptor, path))
        return descriptor;
    close(descriptor);
    errno = EEXIST;
    return -1;
}

/* Running out of memory ends the process on the spot. One draft is written at a time. */
static struct {
    const char *path;
    pid_t owner;
} unfinished;

__attribute__((destructor)) static void remove_unfinished(void)
{
    if (unfinished.path && unfinished.owner == getpid())
        unlink(unfinished.path);
}

static void draft_end(struct draft *draft)
{
    if (unfinished.path == draft->path)
        unfinished.path = NULL;
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    free(draft->path);
    free(draft->target);
    *draft = (struct draft){.descriptor = -1};
}

bool draft_open(struct draft *draft, const char *target, struct problem *problem)
{
    char *resolved = realpath(target, NULL);
    *draft = (struct draft){target, resolved ? resolved : alloc_string(target), NULL, -1};
    const char *name = path_name(draft->target);
    struct text path = {0};
    errno = *name ? EEXIST : EISDIR;
    for (int number = 0; draft->descriptor < 0 && errno == EEXIST && number < MAX_DRAFTS;
         number++) {
        text_clear(&path);
        text_format(&path, "%.*s.%.200s.%d.part", (int)(name - draft->target), draft->target, name,
                    number);
        draft->descriptor = claim(path.bytes);
    }
    draft->path = path.bytes;
    if (draft->descriptor >= 0) {
        unfinished.path = draft->path;
        unfinished.owner = getpid();
        return true;
    }
    cannot_write(target, problem);
    draft_end(draft);
    return false;
}

bool draft_publish(struct draft *draft, struct problem *problem)
{
    struct stat old;
    if (stat(draft->target, &old) == 0)
        fchmod(draft->descriptor, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    if (rename(draft->path, draft->target) != 0) {
        cannot_write(draft->name, problem);
        draft_discard(draft);
        return false;
    }
    draft_end(draft);
    return true;
}

void draft_discard(struct draft *draft)
{
    unlink(draft->path);
    draft_end(draft);
}
