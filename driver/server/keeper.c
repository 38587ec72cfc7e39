/* The life of a keeper process. */
#include "driver/server/keeper.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/server/deadline.h"
#include "driver/server/process.h"
#include "driver/server/scratch.h"
#include "driver/server/server.h"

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
    bool has_told;
};

/* Returns whether any child is left. */
static bool children_reap(struct keeper *keeper)
{
    struct signalfd_siginfo taken;
    while (read(keeper->child_signals, &taken, sizeof taken) > 0)
        continue;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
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
    if (keeper->orders.tells_success && keeper->command == 0 && !keeper->has_failed) {
        keeper_tell(KEEPER_SUCCEEDED, &(struct error){0});
        keeper->orders.tells_success = false;
    }
    bool runs_elsewhere = keeper->orders.may_run_elsewhere && keeper->last_status == 0;
    if (keeper->has_told || !(keeper->has_failed || (!has_children && !runs_elsewhere)))
        return;
    struct error how = {0};
    shell_describe_status(keeper->last_status, &how);
    keeper_tell(KEEPER_SERVER_GONE, &how);
    keeper->has_told = true;
}

/* Returns true when abload asks for a stop, and false when it has vanished. */
static bool server_watch(struct keeper *keeper)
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
        keeper_tell(KEEPER_STOP_FAILED, &how);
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

/* Blocks every signal, so that only SIGKILL ends a keeper early. Returns a signalfd or -1. */
static int signals_take(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    /* Pausing and resuming the server is no reason to wake up. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void keeper_run(struct keeper *keeper)
{
    struct error how = {0};
    keeper->command = shell_start(&keeper->orders.start, STDOUT_FILENO, STDOUT_FILENO, &how);
    if (keeper->command < 0) {
        keeper_tell(KEEPER_SERVER_GONE, &how);
        keeper->has_told = true;
        keeper->orders.stop = NULL;
    }
    bool is_orderly = server_watch(keeper);
    tree_signal(SIGCONT);
    /* With abload gone, a slow `stop` must not keep the server alive. */
    if (!is_orderly)
        tree_end(keeper, GRACE_WITHOUT_ABLOAD_NS);
    if (keeper->orders.stop)
        stop_await(keeper);
    tree_end(keeper, GRACE_NS);
    scratch_remove(keeper->orders.folder);
}

void server_keeper_main(int argc, char **argv)
{
    if (!keeper_is_invoked(argc, argv))
        return;
    struct keeper keeper = {.child_signals = signals_take()};
    struct arena arena = {0};
    prctl(PR_SET_NAME, argv[0]);
    if (keeper.child_signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1UL) != 0 ||
        !keeper_read_orders(&keeper.orders, &arena))
        _exit(1);
    keeper_run(&keeper);
    _exit(0);
}
