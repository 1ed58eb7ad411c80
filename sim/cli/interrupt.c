/* A thread of its own waits for the signals, as the others may be deep in a simulation. */
#include "sim/cli/interrupt.h"

#include "model/arithmetic.h"

#include <stdbool.h>
#include <uv.h>

/* Programs such as `timeout` send one signal twice in quick succession. */
#define PATIENCE_NS 1000000000U

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    bool started;
    atomic_bool flag;
    atomic_int signal_number;
    uint64_t first_ns;
    uv_loop_t loop;
    uv_signal_t handles[COUNT_OF(signal_numbers)];
} watch;

void interrupt_finish(void)
{
    if (!watch.flag)
        return;
    signal(watch.signal_number, SIG_DFL);
    raise(watch.signal_number);
}

static void on_signal(uv_signal_t *handle, int signal_number)
{
    (void)handle;
    if (!watch.flag) {
        watch.first_ns = uv_hrtime();
        watch.signal_number = signal_number;
        watch.flag = true;
    } else if (uv_hrtime() - watch.first_ns >= PATIENCE_NS) {
        interrupt_finish();
    }
}

static void run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

static bool is_under_nohup(int signal_number)
{
    struct sigaction action;
    return signal_number == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 &&
           action.sa_handler == SIG_IGN;
}

/* If the watch cannot start, the signals keep their usual effect, which damages nothing. */
static void start_watch(void)
{
    if (uv_loop_init(&watch.loop) != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_signal_init(&watch.loop, &watch.handles[i]);
        if (!is_under_nohup(signal_numbers[i]))
            uv_signal_start(&watch.handles[i], on_signal, signal_numbers[i]);
    }
    uv_thread_t thread;
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, (size_t)256 * 1024};
    if (uv_thread_create_ex(&thread, &options, run_loop, &watch.loop) != 0)
        for (size_t i = 0; i < COUNT_OF(signal_numbers); i++)
            uv_signal_stop(&watch.handles[i]);
}

const atomic_bool *interrupt_flag(void)
{
    if (!watch.started)
        start_watch();
    watch.started = true;
    return &watch.flag;
}
