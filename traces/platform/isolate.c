/*
 * The parent forks a child for each task, and looks in /proc at what it and its own children use.
 * Resource limits would not do: they count address space, of which a run reserves a great deal,
 * and they count each process apart.
 */
#include "traces/platform/isolate.h"

#include "model/arithmetic.h"
#include "traces/platform/folder.h"
#include "traces/support/alloc.h"
#include "traces/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#define NS_PER_S UINT64_C(1000000000)
#define LEAST_PATIENCE_NS (5 * NS_PER_S) /* a busy machine may keep a process waiting */

enum {
    LOOK_MS = 10,
    MAX_PROC_BYTES = 1 << 16
};

/* Shared with one child. It fills the slot that is not current, so it can be killed at any time. */
struct isolate_mailbox {
    struct reporter reporter;
    atomic_int current;
    atomic_bool has_returned, awaits_files;
    size_t lengths[2];
    char slots[2][MAX_ISOLATED_REPORT_BYTES];
};

struct isolated_job {
    pid_t pid; /* 0 unless it is running */
    struct isolate_mailbox *mailbox;
    char *folder;                 /* its TMPDIR */
    uint64_t time_ns, stirred_ns; /* the processor time that it has used; when that last rose */
    enum isolated_end end;
    struct text report;
};

struct warden {
    const struct isolation *isolation;
    struct problem *problem;
    char *folder;
    struct isolated_job *cells;
    size_t started, concluded, running;
};

/* ---- In the child ---- */

static struct {
    struct isolate_mailbox *mailbox;
    const char *shared_folder; /* locked by whoever writes files; NULL once this child has */
} inmate;

static void post(struct reporter *reporter, const struct text *text)
{
    struct isolate_mailbox *mailbox = (struct isolate_mailbox *)reporter;
    if (text->length > MAX_ISOLATED_REPORT_BYTES)
        return;
    int slot = !mailbox->current;
    memcpy(mailbox->slots[slot], text_string(text), text->length);
    mailbox->lengths[slot] = text->length;
    mailbox->current = slot;
}

uint64_t isolate_clock_ns(void)
{
    uint64_t total_us = 0;
    for (int i = 0; i < 2; i++) {
        struct rusage usage;
        getrusage(i ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
        total_us += (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                    (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    }
    return total_us * 1000;
}

void isolate_claim_files(void)
{
    if (!inmate.shared_folder)
        return;
    int descriptor = open(inmate.shared_folder, O_RDONLY | O_CLOEXEC);
    inmate.shared_folder = NULL;
    inmate.mailbox->awaits_files = true;
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX);
    inmate.mailbox->awaits_files = false;
}

static _Noreturn void serve(const struct warden *warden, size_t task)
{
    const struct isolated_job *cell = &warden->cells[task];
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    for (size_t other = warden->concluded; other < task; other++)
        if (warden->cells[other].pid)
            munmap(warden->cells[other].mailbox, sizeof(struct isolate_mailbox));
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    /* A pipe or a terminal has one input to give, so only a lone task may have it. */
    for (int descriptor = warden->isolation->task_count == 1;
         nothing >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        dup2(nothing, descriptor);
    setenv("TMPDIR", cell->folder, 1);
    inmate.mailbox = cell->mailbox;
    inmate.shared_folder = warden->folder;
    cell->mailbox->reporter.report = post;
    warden->isolation->work(warden->isolation->context, task, &cell->mailbox->reporter);
    cell->mailbox->has_returned = true;
    _exit(0);
}

/* ---- What a child uses ---- */

struct consumption {
    uint64_t ticks, pages;
};

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    FIELD_STATE = 3,
    FIELD_USER_TIME = 14,
    FIELD_CHILDREN_SYSTEM_TIME = 17,
    FIELD_RESIDENT = 24
};

static void read_proc(pid_t pid, bool children, struct text *content)
{
    char path[64];
    snprintf(path, sizeof path, children ? "/proc/%1$d/task/%1$d/children" : "/proc/%1$d/stat",
             pid);
    text_clear(content);
    file_read(path, MAX_PROC_BYTES, content, &(struct problem){0});
}

static void add_consumption(struct consumption *sum, pid_t pid)
{
    struct text content = {0};
    read_proc(pid, false, &content);
    const char *at = strrchr(text_string(&content), ')');
    for (int field = FIELD_STATE; at && (at = strchr(at, ' ')) && field <= FIELD_RESIDENT;
         field++) {
        uint64_t value = strtoull(++at, NULL, 10);
        if (field >= FIELD_USER_TIME && field <= FIELD_CHILDREN_SYSTEM_TIME)
            sum->ticks += value;
        else if (field == FIELD_RESIDENT)
            sum->pages += value;
    }
    read_proc(pid, true, &content);
    char *next = (char *)text_string(&content);
    for (long child; (child = strtol(next, &next, 10)) > 0;)
        add_consumption(sum, (pid_t)child);
    text_free(&content);
}

/* ISOLATED_RETURNED while it is within its limits. */
static enum isolated_end check_limits(const struct isolation *isolation, struct isolated_job *cell)
{
    struct consumption used = {0};
    add_consumption(&used, cell->pid);
    uint64_t time_ns = used.ticks * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
    if (time_ns != cell->time_ns || cell->mailbox->awaits_files)
        cell->stirred_ns = uv_hrtime();
    cell->time_ns = time_ns;
    if (used.pages * (uint64_t)sysconf(_SC_PAGESIZE) > isolation->memory_limit_bytes)
        return ISOLATED_OUT_OF_MEMORY;
    bool is_stuck =
        uv_hrtime() - cell->stirred_ns > larger(isolation->time_limit_ns, LEAST_PATIENCE_NS);
    return is_stuck || time_ns > isolation->time_limit_ns ? ISOLATED_OUT_OF_TIME
                                                          : ISOLATED_RETURNED;
}

/* ---- In the parent ---- */

static bool start(struct warden *warden)
{
    struct isolated_job *cell = &warden->cells[warden->started];
    cell->folder = folder_make_temporary(warden->folder, warden->problem);
    if (!cell->folder)
        return false;
    cell->mailbox = mmap(NULL, sizeof *cell->mailbox, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    fflush(NULL);
    pid_t pid = cell->mailbox == MAP_FAILED ? -1 : fork();
    if (pid == 0)
        serve(warden, warden->started);
    if (pid < 0) {
        free(cell->folder);
        return problem_set(warden->problem, STATUS_ENVIRONMENT,
                           "cannot start a process: %s; try fewer --jobs", strerror(errno));
    }
    setpgid(pid, pid);
    cell->pid = pid;
    cell->stirred_ns = uv_hrtime();
    warden->started++;
    warden->running++;
    return true;
}

/* Kills it with its children, if they are still there, and keeps its last report. */
static void release(struct warden *warden, struct isolated_job *cell, enum isolated_end end)
{
    kill(-cell->pid, SIGKILL);
    while (waitpid(cell->pid, NULL, 0) < 0 && errno == EINTR) {
    }
    const struct isolate_mailbox *mailbox = cell->mailbox;
    int slot = mailbox->current & 1;
    text_add_bytes(&cell->report, mailbox->slots[slot],
                   smaller(mailbox->lengths[slot], MAX_ISOLATED_REPORT_BYTES));
    cell->end = mailbox->has_returned ? ISOLATED_RETURNED : end;
    cell->pid = 0;
    munmap(cell->mailbox, sizeof *cell->mailbox);
    folder_remove(cell->folder);
    warden->running--;
}

static void look_at(struct warden *warden, struct isolated_job *cell)
{
    siginfo_t info = {0};
    bool is_over =
        waitid(P_PID, (id_t)cell->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
    enum isolated_end end = is_over ? ISOLATED_CRASHED : check_limits(warden->isolation, cell);
    if (end != ISOLATED_RETURNED)
        release(warden, cell, end);
}

/* False when there is no more to do. */
static bool make_round(struct warden *warden, size_t jobs)
{
    const struct isolation *isolation = warden->isolation;
    while (warden->running < jobs && warden->started < isolation->task_count)
        if (!start(warden))
            return false;
    uv_sleep(LOOK_MS);
    for (size_t task = warden->concluded; task < warden->started; task++)
        if (warden->cells[task].pid)
            look_at(warden, &warden->cells[task]);
    for (; warden->concluded < warden->started && !warden->cells[warden->concluded].pid;
         warden->concluded++) {
        struct isolated_job *cell = &warden->cells[warden->concluded];
        if (!isolation->conclude(isolation->context, warden->concluded, cell->end, &cell->report))
            return false;
        text_free(&cell->report);
    }
    return warden->concluded < isolation->task_count && !*isolation->interrupt;
}

bool isolate_run(const struct isolation *isolation, struct problem *problem)
{
    struct warden warden = {isolation, problem, .folder = folder_make_temporary(NULL, problem)};
    if (!warden.folder)
        return false;
    warden.cells = alloc_zeroed(isolation->task_count, sizeof *warden.cells);
    while (make_round(&warden,
                      isolation->jobs > 0 ? (size_t)isolation->jobs : uv_available_parallelism())) {
    }
    for (size_t task = warden.concluded; task < warden.started; task++) {
        if (warden.cells[task].pid)
            release(&warden, &warden.cells[task], ISOLATED_CRASHED);
        text_free(&warden.cells[task].report);
    }
    free(warden.cells);
    folder_remove(warden.folder);
    return problem->status == STATUS_OK;
}
