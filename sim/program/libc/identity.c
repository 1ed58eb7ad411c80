/* Who and where a PE is, its environment, and what else a process has to itself. */
#include "sim/program/guest/binding.h"
#include "sim/program/libc/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    LAUNCHER_PID = 999
};

static int pe_getpid(void)
{
    return LAUNCHER_PID + 1 + running_strand->guest->pe;
}

static int pe_getppid(void)
{
    return LAUNCHER_PID;
}

static int pe_gethostname(char *name, size_t capacity)
{
    const struct guest *guest = running_strand->guest;
    snprintf(name, capacity, "node%d", config_node_of(&guest->native->settings->config, guest->pe));
    return 0;
}

static int pe_uname(struct utsname *names)
{
    return uname(names) == 0 ? pe_gethostname(names->nodename, sizeof names->nodename) : -1;
}

/* These would copy or replace the whole simulator. */
static int pe_refuse_process(void)
{
    errno = ENOSYS;
    return -1;
}

/* The locale is pgasim's own, and another would change its reports. */
static const char *pe_setlocale(void)
{
    return "C";
}

static char *pe_strtok(char *string, const char *delimiters)
{
    char **rest = &running_strand->guest->token_rest;
    share_state(CALLER_PC, LIBRARY_STRTOK, TOUCH_WRITE);
    return string || *rest ? strtok_r(string, delimiters, rest) : NULL;
}

/* ---- The working directory ---- */

static int first_directory; /* pgasim's own; 0 while no PE has left it */

void directory_resume(const struct guest *guest)
{
    if (first_directory && fchdir(guest->directory ? guest->directory : first_directory) != 0)
        abort();
}

void directory_forget(struct guest *guest)
{
    if (guest->directory)
        close(guest->directory);
    guest->directory = 0;
    directory_resume(guest);
    if (first_directory)
        close(first_directory);
    first_directory = 0;
}

static int pe_chdir(const char *path)
{
    struct guest *guest = running_strand->guest;
    share_state(CALLER_PC, LIBRARY_DIRECTORY, TOUCH_WRITE);
    int here = first_directory ? first_directory : open(".", O_PATH | O_CLOEXEC);
    first_directory = here > 0 ? here : 0;
    int there = here > 0 ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (there < 0 || fchdir(there) != 0) {
        if (there >= 0)
            close(there);
        return -1;
    }
    if (guest->directory)
        close(guest->directory);
    guest->directory = there;
    return 0;
}

/* ---- The environment is pgasim's, under the PE's own changes ---- */

static char *look_up(const char *name)
{
    const struct guest *guest = running_strand->guest;
    size_t length = strlen(name);
    for (size_t i = guest->environment.count; i-- > 0;) {
        char *entry = guest->environment.items[i];
        if (strcspn(entry, "=") == length && memcmp(entry, name, length) == 0)
            return entry[length] ? entry + length + 1 : NULL;
    }
    return getenv(name);
}

static char *pe_getenv(const char *name)
{
    share_state(CALLER_PC, LIBRARY_ENVIRONMENT, TOUCH_READ);
    return look_up(name);
}

static int pe_putenv(char *entry)
{
    share_state(CALLER_PC, LIBRARY_ENVIRONMENT, TOUCH_WRITE);
    *ARRAY_PUSH(running_strand->guest->environment) = entry;
    return 0;
}

/* With a NULL value it unsets. */
static int pe_setenv(const char *name, const char *value, int overwrites)
{
    if (!*name || strchr(name, '=')) {
        errno = EINVAL;
        return -1;
    }
    struct guest *guest = running_strand->guest;
    share_state(CALLER_PC, LIBRARY_ENVIRONMENT, TOUCH_WRITE);
    share_state_too(LIBRARY_MALLOC, TOUCH_WRITE);
    if (!overwrites && look_up(name))
        return 0;
    char *entry = string_format("%s%s%s", name, value ? "=" : "", value ? value : "");
    *ARRAY_PUSH(guest->environment) = malloc_heap_copy_string(&guest->malloc_heap, entry);
    free(entry);
    return 0;
}

static int pe_unsetenv(const char *name)
{
    return pe_setenv(name, NULL, true);
}

const struct binding identity_bindings[] = {
    BIND(getpid),
    BIND(getppid),
    BIND(gethostname),
    BIND(uname),
    BIND_AS("fork", pe_refuse_process),
    BIND_AS("daemon", pe_refuse_process),
    BIND_AS("execl", pe_refuse_process),
    BIND_AS("execle", pe_refuse_process),
    BIND_AS("execlp", pe_refuse_process),
    BIND_AS("execv", pe_refuse_process),
    BIND_AS("execve", pe_refuse_process),
    BIND_AS("execvp", pe_refuse_process),
    BIND_AS("vfork", pe_refuse_process),
    BIND(strtok),
    BIND(setlocale),
    BIND(chdir),
    BIND(getenv),
    BIND(putenv),
    BIND(setenv),
    BIND(unsetenv),
    {0},
};
