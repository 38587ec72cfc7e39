#include "driver/server/keeper.h"

#include <signal.h>
#include <unistd.h>

#include "driver/os/deadline.h"
#include "driver/os/process.h"
#include "driver/os/signals.h"
#include "driver/os/spawn.h"
#include "driver/server/keeper_channel.h"
#include "driver/server/scratch.h"

#define GRACE_NS (2 * NS_PER_S)
#define GRACE_WITHOUT_ABLOAD_NS (500 * NS_PER_MS)
/* What SIGKILL has not ended by then belongs to another user, or is stuck in the kernel. */
#define KILL_TIMEOUT_NS (5 * NS_PER_S)
#define KILL_INTERVAL_NS (10 * NS_PER_MS)
#define LOG_INTERVAL_NS (250 * NS_PER_MS)

struct keeper {
    struct keeper_orders orders;
    int child_signals;
    pid_t command; /* 0 once it has been reaped */
    int last_status;
    bool has_failed; /* the command itself, whatever it left behind */
    bool has_reported;
};

/* Returns whether any child is left. */
static bool children_reap(struct keeper *keeper)
{
    signals_clear(keeper->child_signals);
    int status;
    pid_t pid;
    while ((pid = spawn_reap(&status)) > 0) {
        if (!keeper->has_failed)
            keeper->last_status = status;
        if (pid == keeper->command) {
            keeper->command = 0;
            keeper->has_failed = status != 0;
        }
    }
    return pid == 0;
}

static void server_check(struct keeper *keeper)
{
    bool has_children = children_reap(keeper);
    if (keeper->orders.reports_success && keeper->command == 0 && !keeper->has_failed) {
        keeper_report(KEEPER_SUCCEEDED, &(struct error){0});
        keeper->orders.reports_success = false;
    }
    bool runs_elsewhere = keeper->orders.may_run_elsewhere && keeper->last_status == 0;
    if (keeper->has_reported || !(keeper->has_failed || (!has_children && !runs_elsewhere)))
        return;
    struct error how = {0};
    shell_describe_status(keeper->last_status, &how);
    keeper_report(KEEPER_SERVER_GONE, &how);
    keeper->has_reported = true;
}

/* Returns true when abload asks for a stop, and false when it has vanished. */
static bool server_supervise(struct keeper *keeper)
{
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = keeper->child_signals, .events = POLLIN}};
    while (!watched[0].revents) {
        server_check(keeper);
        scratch_trim_log(STDOUT_FILENO);
        deadline_poll(watched, COUNT_OF(watched), deadline_after(LOG_INTERVAL_NS));
    }
    char request;
    return read(STDIN_FILENO, &request, 1) == 1;
}

static void tree_signal(int signal_number)
{
    struct processes tree = {0};
    processes_below(&tree, getpid());
    processes_signal(&tree, signal_number);
    processes_free(&tree);
}

/* Every orphan becomes the keeper's child, so having no child means having no descendant. */
static bool tree_await(struct keeper *keeper, uint64_t wait_ns)
{
    uint64_t deadline_ns = deadline_after(wait_ns);
    while (children_reap(keeper)) {
        if (deadline_passed(deadline_ns))
            return false;
        deadline_wait(keeper->child_signals, POLLIN, deadline_ns);
    }
    return true;
}

static void tree_end(struct keeper *keeper, uint64_t grace_ns)
{
    tree_signal(SIGTERM);
    if (tree_await(keeper, grace_ns))
        return;
    uint64_t deadline_ns = deadline_after(KILL_TIMEOUT_NS);
    do {
        /* A whole group dies at once, however fast it forks. */
        if (keeper->command > 0)
            kill(-keeper->command, SIGKILL);
        tree_signal(SIGKILL);
    } while (!tree_await(keeper, KILL_INTERVAL_NS) && !deadline_passed(deadline_ns));
}

static void stop_run(const struct keeper_orders *orders)
{
    struct shell_command command = orders->start;
    command.line = orders->stop;
    struct error how = {0};
    if (!shell_run(&command, KEEPER_STOP_TIMEOUT_NS, NULL, &how))
        keeper_report(KEEPER_STOP_FAILED, &how);
}

/* `stop` may wait for the server's pid to vanish, so it runs aside while the keeper reaps. */
static void stop_await(struct keeper *keeper)
{
    pid_t runner = fork();
    if (runner <= 0)
        stop_run(&keeper->orders);
    if (runner == 0)
        _exit(0);
    while (runner > 0 && children_reap(keeper) && kill(runner, 0) == 0)
        deadline_wait(keeper->child_signals, POLLIN, deadline_after(LOG_INTERVAL_NS));
}

static void keeper_run(struct keeper *keeper)
{
    struct error how = {0};
    keeper->command = shell_start(&keeper->orders.start, STDOUT_FILENO, STDOUT_FILENO, &how);
    if (keeper->command < 0) {
        keeper_report(KEEPER_SERVER_GONE, &how);
        keeper->has_reported = true;
        keeper->orders.stop = NULL;
    }
    bool is_orderly = server_supervise(keeper);
    tree_signal(SIGCONT);
    /* With abload gone, a slow `stop` must not keep the server alive. */
    if (!is_orderly)
        tree_end(keeper, GRACE_WITHOUT_ABLOAD_NS);
    if (keeper->orders.stop)
        stop_await(keeper);
    tree_end(keeper, GRACE_NS);
    scratch_remove(keeper->orders.folder);
}

void keeper_main(int argc, char **argv)
{
    if (!keeper_is_invoked(argc, argv))
        return;
    /* With every signal blocked, only SIGKILL ends a keeper early. */
    struct keeper keeper = {.child_signals = signals_open_children()};
    struct arena arena = {0};
    if (keeper.child_signals < 0 || !spawn_adopt_orphans(argv[0]) ||
        !keeper_read_orders(&keeper.orders, &arena))
        _exit(1);
    keeper_run(&keeper);
    _exit(0);
}
