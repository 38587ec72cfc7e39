#include "driver/server/strays.h"

#include <signal.h>
#include <uv.h>

#include "driver/os/deadline.h"
#include "scenarios/base/units.h"

#define KILL_TIMEOUT_NS (2 * NS_PER_S)

static bool process_is_stray(const struct traces *traces, const struct process *process)
{
    const struct process *seen = processes_find(traces->seen, process->pid);
    return process->session == traces->session ||
           (seen && seen->start_ticks == process->start_ticks) ||
           process_has_variable(process->pid, "ABLOAD_TMP", traces->folder);
}

/* Returns whether there were any. */
static bool strays_kill_once(const struct traces *traces)
{
    struct processes all = {0}, strays = {0};
    processes_add_all(&all);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].state != 'Z' && process_is_stray(traces, &all.items[i]))
            processes_add(&strays, &all.items[i]);
    processes_add_descendants(&strays);
    processes_signal(&strays, SIGKILL);
    bool found = strays.count > 0;
    processes_free(&all);
    processes_free(&strays);
    return found;
}

void strays_kill(const struct traces *traces)
{
    uint64_t deadline_ns = deadline_after(KILL_TIMEOUT_NS);
    while (strays_kill_once(traces) && !deadline_passed(deadline_ns))
        uv_sleep(1);
}
