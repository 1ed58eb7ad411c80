#include "traces/platform/console.h"

#include <sys/ioctl.h>
#include <uv.h>

int console_columns(FILE *stream)
{
    struct winsize size;
    if (uv_guess_handle(fileno(stream)) != UV_TTY)
        return 0;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

uint64_t console_clock_ns(void)
{
    return uv_hrtime();
}
