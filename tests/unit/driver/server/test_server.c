#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/os/affinity.h"
#include "driver/server/keeper.h"
#include "driver/server/shell.h"
#include "scenarios/base/units.h"
#include "tests/unit/driver/server/rig.h"
#include "tests/unit/unit.h"

/* A daemon in its own session and a foreground process, both deaf to SIGTERM. */
#define STUBBORN "trap '' TERM; (setsid sleep 60 &); (sleep 60 &); echo ready; exec sleep 60"

static struct processes tree_of(const struct rig *rig)
{
    struct processes tree = {0};
    processes_below(&tree, server_keeper(rig->server));
    return tree;
}

static void assert_all_end(struct processes *tree)
{
    assert_true(tree->count >= 3);
    struct process now;
    for (size_t i = 0; i < tree->count; i++)
        for (unsigned attempt = 0; process_read(&now, tree->items[i].pid) && now.state != 'Z';)
            rig_wait(attempt++);
    processes_free(tree);
}

static void test_command_gets_its_variables_folder_and_templates(void **state)
{
    struct rig *rig = *state;
    rig->arm.cwd = rig->folder;
    rig_write(rig, "here", "in cwd\n");
    strings_add(&rig->arm.templates, &rig->arena,
                rig_write(rig, "a.conf", "${PORT} ${ABLOAD_TMP}/x $uri ${other}\n"));
    rig_start(rig, "echo $PORT $ABLOAD_ARM $ABLOAD_ROUND; cat here $ABLOAD_TMP/a.conf; "
                   "stat -c %a $ABLOAD_TMP; echo end");
    const char *folder = server_expand(rig->server, "${ABLOAD_TMP}", &rig->arena);
    assert_string_equal(rig_await_log(rig, "end\n"),
                        arena_format(&rig->arena,
                                     "%u baseline 3\nin cwd\n%u %s/x $uri ${other}\n711\nend\n",
                                     rig->port, rig->port, folder));
    rig_stop(rig);
    assert_int_equal(access(folder, F_OK), -1);
}

static void test_command_inherits_nothing_of_the_driver(void **state)
{
    struct rig *rig = *state;
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_TIMERSLACK, 1UL);
    int leaked = fcntl(STDERR_FILENO, F_DUPFD, 50);
    struct cpus all = rig->cpus, after = {0};
    unsigned cpu = cpus_nth(&all, 1);
    rig->cpus = (struct cpus){0};
    cpus_add(&rig->cpus, cpu);

    rig_start(rig, "ls /proc/$$/fd; cat /proc/self/timerslack_ns; "
                   "exec grep -E 'SigBlk|SigIgn|Cpus_allowed_list' /proc/self/status");
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    close(leaked);
    rig_await_exit(rig);
    const char *log = rig_await_log(rig, "Cpus");
    assert_memory_equal(log, "0\n1\n2\n50000\n", 12);
    assert_contains(log, "0000000000000000\nSigIgn");
    assert_contains(log, "0000000000000000\nCpus");
    assert_contains(strstr(log, "Cpus"), arena_format(&rig->arena, "%u\n", cpu));
    assert_true(affinity_add(0, &after));
    assert_memory_equal(&after, &all, sizeof all);
    assert_int_equal(prctl(PR_GET_TIMERSLACK), 1);
}

static void test_endings_are_described(void **state)
{
    struct rig *rig = *state;
    static const char *const CASES[][2] = {
        {"exit 3", "exited with status 3"},
        {"true", "exited with status 0"},
        {"sleep 60 & exit 4", "exited with status 4"},
        {"kill -KILL $$", "was killed by SIGKILL"},
        {"sh -c 'kill -KILL $$'; exit $?", "was killed by SIGKILL (status 137)"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig_start(rig, CASES[i][0]);
        assert_string_equal(rig_await_exit(rig), CASES[i][1]);
        rig_stop(rig);
    }
    rig->arm.cwd = "/no/such/folder";
    rig_start(rig, "true");
    assert_contains(rig_await_exit(rig), "`cwd`: No such file");
}

static void tree_await_count(const struct rig *rig, size_t count)
{
    struct processes tree = tree_of(rig);
    for (unsigned attempt = 0; tree.count != count; rig_wait(attempt++))
        processes_below(&tree, server_keeper(rig->server));
    processes_free(&tree);
}

static void test_daemon_is_gone_only_when_it_ends(void **state)
{
    struct rig *rig = *state;
    struct error how;
    rig_start(rig, "setsid sleep 60 & echo ready");
    rig_await_log(rig, "ready");
    tree_await_count(rig, 1);
    assert_false(server_exited(rig->server, &how));
    struct processes tree = tree_of(rig);
    processes_signal(&tree, SIGKILL);
    processes_free(&tree);
    assert_string_equal(rig_await_exit(rig), "was killed by SIGKILL");
}

static void test_server_elsewhere_is_not_gone_and_gets_its_stop(void **state)
{
    struct rig *rig = *state;
    struct error how;
    rig->arm.stop = "echo no $ABLOAD_ARM container >&2; exit 1";
    rig_start(rig, "echo ready");
    rig_await_log(rig, "ready");
    tree_await_count(rig, 0);
    usleep(20000);
    assert_false(server_exited(rig->server, &how));
    assert_false(server_finish(rig->server, &how));
    rig->server = NULL;
    assert_string_equal(how.message, "exited with status 1: no baseline container");
}

static void test_stop_can_wait_for_a_paused_server(void **state)
{
    struct rig *rig = *state;
    struct error how;
    rig->arm.stop = "p=$(cat $ABLOAD_TMP/pid); kill $p; while kill -0 $p; do sleep 0.01; done";
    rig_start(rig, "echo $$ > $ABLOAD_TMP/pid; echo ready; exec sleep 60");
    rig_await_log(rig, "ready");
    server_pause(rig->server);
    assert_true(server_finish(rig->server, &how));
    rig->server = NULL;
}

static void assert_all_reach(const struct processes *tree, char state)
{
    struct process now;
    for (size_t i = 0; i < tree->count; i++)
        for (unsigned attempt = 0; !process_read(&now, tree->items[i].pid) || now.state != state;)
            rig_wait(attempt++);
}

static void test_stubborn_tree_pauses_resumes_and_ends(void **state)
{
    struct rig *rig = *state;
    rig_start(rig, STUBBORN);
    rig_await_log(rig, "ready");
    struct processes tree = tree_of(rig);
    for (int turn = 0; turn < 3; turn++) {
        server_pause(rig->server);
        assert_all_reach(&tree, 'T');
        server_resume(rig->server);
        assert_all_reach(&tree, 'S');
    }
    server_pause(rig->server);
    rig_stop(rig);
    assert_all_end(&tree);
}

static void test_tree_ends_when_the_driver_is_killed(void **state)
{
    struct rig *rig = *state;
    rig->arm.stop = "echo $ABLOAD_TMP > $SHARED/stopped";
    pid_t driver = fork();
    if (driver == 0) {
        rig_start(rig, STUBBORN);
        rig_await_log(rig, "ready");
        server_pause(rig->server);
        raise(SIGSTOP);
        _exit(1);
    }
    assert_int_equal(waitpid(driver, NULL, WUNTRACED), driver);
    struct processes tree = {0};
    processes_below(&tree, driver);
    kill(driver, SIGKILL);
    waitpid(driver, NULL, 0);
    assert_string_equal(tree.items[0].name, "server-keeper");
    assert_all_end(&tree);
    struct error error;
    struct shell_command check = {.line = "t=$(cat stopped) && test ! -e $t", .cwd = rig->folder};
    assert_true(shell_run(&check, 30 * NS_PER_S, NULL, &error));
}

static void test_tree_ends_when_the_keeper_is_killed(void **state)
{
    struct rig *rig = *state;
    rig_start(rig, STUBBORN);
    rig_await_log(rig, "ready");
    struct processes tree = tree_of(rig);
    kill(server_keeper(rig->server), SIGKILL);
    assert_contains(rig_await_exit(rig), "was lost");
    rig_stop(rig);
    assert_all_end(&tree);
}

static void test_log_stays_small_and_printable(void **state)
{
    struct rig *rig = *state;
    rig_start(rig, "yes | head -c 20000000; printf '\\033[2Jend\\n'; exec sleep 60");
    assert_contains(rig_await_log(rig, "end"), "y\n\\x1b[2Jend\n");
    const char *log = server_expand(rig->server, "${ABLOAD_TMP}/abload-output.log", &rig->arena);
    struct stat status;
    for (unsigned attempt = 0; stat(log, &status) != 0 || status.st_blocks * 512 > 9000000;)
        rig_wait(attempt++);
}

int main(int argc, char **argv)
{
    keeper_main(argc, argv);
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_command_gets_its_variables_folder_and_templates),
        RIG_TEST(test_command_inherits_nothing_of_the_driver),
        RIG_TEST(test_endings_are_described),
        RIG_TEST(test_daemon_is_gone_only_when_it_ends),
        RIG_TEST(test_server_elsewhere_is_not_gone_and_gets_its_stop),
        RIG_TEST(test_stop_can_wait_for_a_paused_server),
        RIG_TEST(test_stubborn_tree_pauses_resumes_and_ends),
        RIG_TEST(test_tree_ends_when_the_driver_is_killed),
        RIG_TEST(test_tree_ends_when_the_keeper_is_killed),
        RIG_TEST(test_log_stays_small_and_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
