/*
 * Each file in the class's folder has an owner: that of the first export name in its path, or else
 * the folder or file at the top. An owner's scenarios are a submission each; its C files are one.
 */
#include "sim/suite/roster.h"

#include "model/arithmetic.h"
#include "sim/suite/discover.h"
#include "sim/suite/export_names.h"
#include "traces/support/file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct owner {
    char *id, *student;
    char *folder;    /* NULL if its files lie among those of others */
    bool is_student; /* for certain, so it gets a row whatever it holds */
    ARRAY(struct handed_in_file) files;
};

typedef ARRAY(struct owner) owner_list;

/* Notepad adds .txt, unseen. */
static bool is_c(const char *name)
{
    return path_has_ending(name, ".c") || fnmatch("*.[cC].txt", name, 0) == 0;
}

static bool is_scenario(const char *name)
{
    return path_has_ending(name, ".scn") || fnmatch("*.[sS][cC][nN].txt", name, 0) == 0;
}

static const char *name_ending(const char *name)
{
    const char *ending = path_ending(name);
    if (path_has_ending(name, ".txt") && (is_c(name) || is_scenario(name)))
        while (*--ending != '.')
            continue;
    return ending;
}

static char *copy_start(const char *string, size_t length)
{
    return alloc_checked(strndup(string, length));
}

/* ---- Owners ---- */

static struct owner *obtain_owner(owner_list *owners, const char *path, size_t id_length)
{
    for (size_t i = owners->count; i-- > 0;)
        if (strncmp(owners->items[i].id, path, id_length) == 0 && !owners->items[i].id[id_length])
            return &owners->items[i];
    struct owner *owner = ARRAY_PUSH(*owners);
    *owner = (struct owner){.id = copy_start(path, id_length)};
    return owner;
}

/* Where the first part with an export name starts, from `part` on; or NULL. */
static const char *find_export_name(const char *part, struct export_name *read)
{
    for (; *part; part += strcspn(part, "/"), part += strspn(part, "/")) {
        char *name = copy_start(part, strcspn(part, "/"));
        bool is_export = export_name_read(read, name);
        free(name);
        if (is_export)
            return part;
    }
    return NULL;
}

/* `top` is where the path leaves the class's folder. */
static void assign_file(owner_list *owners, const char *path, const char *top)
{
    struct export_name read = {0};
    const char *exported = find_export_name(top, &read), *part = exported ? exported : top;
    const char *slash = strchr(part, '/');
    const char *id_end = exported ? part + read.owner_length
                         : slash  ? slash + 1
                                  : name_ending(part);
    struct owner *owner = obtain_owner(owners, path, (size_t)(id_end - path));
    if (!owner->student) {
        owner->student = exported ? alloc_string(text_string(&read.student))
                                  : copy_start(part, (size_t)((slash ? slash : id_end) - part));
        owner->folder = slash ? copy_start(path, (size_t)(slash - path)) : NULL;
        owner->is_student = exported != NULL;
    }
    const char *name = !slash && read.file.length > 0 ? read.file.bytes : path_name(path);
    *ARRAY_PUSH(owner->files) = (struct handed_in_file){alloc_string(path), alloc_string(name)};
    export_name_free(&read);
}

static void owners_free(owner_list *owners)
{
    for (struct owner *owner = owners->items; owner && owner < owners->items + owners->count;
         owner++) {
        for (size_t i = 0; i < owner->files.count; i++) {
            free(owner->files.items[i].path);
            free(owner->files.items[i].name);
        }
        free(owner->files.items);
        free(owner->id);
        free(owner->student);
        free(owner->folder);
    }
    free(owners->items);
}

/* ---- What an owner has handed in ---- */

static struct submission *add_submission(struct roster *roster, const char *path,
                                         const struct owner *owner)
{
    struct submission *submission = ARRAY_PUSH(roster->submissions);
    *submission = (struct submission){alloc_string(path), .student = alloc_string(owner->student)};
    return submission;
}

static bool is_called(const struct handed_in_file *file, const char *wanted)
{
    const char *name = path_name(wanted);
    return is_c(file->name) && strncasecmp(file->name, name, strlen(name)) == 0 &&
           (!file->name[strlen(name)] || strcmp(file->name + strlen(name), ".txt") == 0);
}

/* Takes the file of that name that lies least deep. Two that tie are a fault. */
static void take_named(struct submission *submission, const struct owner *owner, const char *wanted)
{
    const char *best = NULL, *rival = NULL;
    for (size_t i = 0; i < owner->files.count; i++) {
        const char *path = owner->files.items[i].path;
        int order = best ? ORDER_OF(string_count(path, "/"), string_count(best, "/")) : -1;
        if (!is_called(&owner->files.items[i], wanted) || order > 0)
            continue;
        rival = order == 0 ? best : NULL;
        best = path;
    }
    if (rival && !submission->fault)
        submission->fault =
            string_format("both '%s' and '%s' could be the one to grade; remove one", rival, best);
    if (best)
        *ARRAY_PUSH(submission->sources) = alloc_string(best);
}

/* Copies of the key's own sources do not count, nor do further copies of those that it asks for. */
static bool is_known_to(const struct grading_key *key, const struct handed_in_file *file)
{
    bool is_known = false;
    for (size_t i = 0; i < key->own.count; i++)
        is_known |= is_called(file, key->own.items[i]);
    for (size_t i = 0; i < key->submitted.count; i++)
        is_known |= is_called(file, key->submitted.items[i]);
    return is_known;
}

static void choose_sources(struct submission *submission, const struct owner *owner,
                           const struct grading_key *key)
{
    for (size_t i = 0; i < key->submitted.count; i++)
        take_named(submission, owner, key->submitted.items[i]);
    size_t named_count = submission->sources.count;
    FOR_EACH (const struct handed_in_file, file, owner->files)
        if (is_c(file->name) && !is_known_to(key, file))
            *ARRAY_PUSH(submission->sources) = alloc_string(file->path);
        else if (path_has_ending(file->name, ".h"))
            *ARRAY_PUSH(submission->headers) =
                (struct handed_in_file){alloc_string(file->path), alloc_string(file->name)};
    bool has_all = named_count > 0 && named_count == key->submitted.count;
    submission->asked_count = has_all ? named_count : submission->sources.count;
}

static void blame_missing(struct submission *submission, const struct owner *owner, bool wants_c)
{
    const char *found = owner->files.items[0].name;
    bool is_archive = false;
    for (size_t i = 0; i < owner->files.count && !is_archive; i++) {
        const char *name = owner->files.items[i].name;
        static const char *const archives[] = {".zip", ".tar", ".gz", ".tgz", ".rar", ".7z", NULL};
        for (const char *const *ending = archives; *ending; ending++)
            is_archive |= path_has_ending(name, *ending);
        found = is_archive ? name : found;
    }
    submission->fault =
        string_format("no %s to grade, but there is '%s'%s", wants_c ? "C file" : "scenario", found,
                      is_archive ? "; unpack it into a folder" : "");
}

static void add_owner(struct roster *roster, const struct owner *owner,
                      const struct grading_key *key)
{
    size_t before = roster->submissions.count;
    bool has_c = false;
    FOR_EACH (const struct handed_in_file, file, owner->files) {
        has_c |= is_c(file->name) && !key->has_blocks;
        if (is_scenario(file->name) && !key->names_submitted)
            add_submission(roster, file->path, owner);
    }
    if (roster->submissions.count > before)
        return;
    if (!has_c && !owner->is_student && !(owner->folder && key->runs_c)) {
        if (owner->folder)
            *ARRAY_PUSH(roster->unused_folders) = alloc_string(owner->folder);
        return;
    }
    struct submission *submission =
        add_submission(roster, owner->folder ? owner->folder : owner->files.items[0].path, owner);
    if (has_c)
        choose_sources(submission, owner, key);
    if (submission->sources.count == 0) {
        blame_missing(submission, owner, !key->has_blocks);
    } else if (!owner->folder) {
        free(submission->path);
        submission->path = alloc_string(submission->sources.items[0]);
    }
}

/* ---- The class ---- */

/* The key may lie in the class's folder, and a link could lead to the teacher's solution. */
static bool is_left_out(const char *path, const struct grading_key *key)
{
    return strstr(path, "/__MACOSX/") || paths_are_one_file(path, key->path) ||
           path_is_among(path, key->own.items, key->own.count) ||
           path_is_among(path, key->submitted.items, key->submitted.count);
}

/* Unpacking an archive often adds a folder around the class, which would pass for one student. */
static bool may_be_a_class(const struct owner *owner)
{
    const char *first = NULL;
    for (size_t i = 0; owner->folder && !owner->is_student && i < owner->files.count; i++) {
        const char *below = owner->files.items[i].path + strlen(owner->folder) + 1;
        if (!is_c(owner->files.items[i].name) || !strchr(below, '/'))
            continue;
        if (first && strncmp(first, below, strcspn(first, "/") + 1) != 0)
            return true;
        first = below;
    }
    return false;
}

static bool add_class(struct roster *roster, const char *folder, const struct grading_key *key,
                      struct problem *problem)
{
    struct discovered found = {0};
    owner_list owners = {0};
    size_t before = roster->submissions.count;
    discover_files(&found, folder);
    for (size_t i = 0; i < found.paths.count; i++) {
        const char *path = found.paths.items[i], *top = path + strlen(folder);
        if (!is_left_out(path, key))
            assign_file(&owners, path, top + strspn(top, "/"));
    }
    bool is_clear =
        owners.count != 1 || !key->runs_c || !may_be_a_class(owners.items) ||
        problem_set(problem, STATUS_BAD_INPUT,
                    "'%s' holds only '%s', which has C files in several folders; if that "
                    "is the class, name it, and if it is one student, name the file",
                    folder, owners.items[0].student);
    for (size_t i = 0; is_clear && i < owners.count; i++)
        add_owner(roster, &owners.items[i], key);
    owners_free(&owners);
    ARRAY_FREE_WITH(found.paths, free);
    if (!is_clear)
        return false;
    return roster->submissions.count > before ||
           problem_set(problem, STATUS_BAD_INPUT, "there is no %s file to grade in '%s'",
                       key->has_blocks        ? ".scn"
                       : key->names_submitted ? ".c"
                                              : ".c or .scn",
                       folder);
}

bool roster_add(struct roster *roster, const char *path, const struct grading_key *key,
                struct problem *problem)
{
    if (path_is_folder(path))
        return add_class(roster, path, key, problem);
    owner_list owners = {0};
    assign_file(&owners, path, path_name(path));
    struct submission *submission = add_submission(roster, path, &owners.items[0]);
    if (is_c(path)) {
        *ARRAY_PUSH(submission->sources) = alloc_string(path);
        submission->asked_count = 1;
    }
    owners_free(&owners);
    return true;
}

void roster_free(struct roster *roster)
{
    FOR_EACH (struct submission, submission, roster->submissions) {
        ARRAY_FREE_WITH(submission->sources, free);
        for (size_t j = 0; j < submission->headers.count; j++) {
            free(submission->headers.items[j].path);
            free(submission->headers.items[j].name);
        }
        free(submission->headers.items);
        free(submission->path);
        free(submission->student);
        free(submission->fault);
    }
    free(roster->submissions.items);
    ARRAY_FREE_WITH(roster->unused_folders, free);
}
