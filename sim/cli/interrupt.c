/*
 * A plain handler, and not a thread that waits for the signals: grading and `explore --jobs` fork,
 * and a lock that another thread held at that moment would stay locked in the child for ever.
 */
#include "sim/cli/interrupt.h"

#include <signal.h>
#include <stdbool.h>
#include <uv.h>

/* Programs such as `timeout` send one signal twice in quick succession. */
#define PATIENCE_NS 1000000000U

static atomic_bool flag;
static atomic_int first_signal;
static _Atomic uint64_t first_ns;

void interrupt_finish(void)
{
    if (!flag)
        return;
    signal(first_signal, SIG_DFL);
    raise(first_signal);
}

static void on_signal(int signal_number)
{
    if (!flag) {
        first_ns = uv_hrtime();
        first_signal = signal_number;
        flag = true;
    } else if (uv_hrtime() - first_ns >= PATIENCE_NS) {
        interrupt_finish();
    }
}

const atomic_bool *interrupt_flag(void)
{
    static bool is_caught;
    if (!is_caught) {
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
        if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
            sigaction(SIGHUP, &action, NULL);
    }
    is_caught = true;
    return &flag;
}
