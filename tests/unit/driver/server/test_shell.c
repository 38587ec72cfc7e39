#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/server/shell.h"
#include "scenarios/base/units.h"
#include "tests/unit/unit.h"

static bool refuses_signals;
static pid_t last_refused;

/* Takes the place of the C library's, to refuse as the kernel does for another user's process. */
int kill(pid_t pid, int sig)
{
    if (!refuses_signals)
        return (int)syscall(SYS_kill, pid, sig);
    last_refused = pid < 0 ? -pid : pid;
    errno = EPERM;
    return -1;
}

static void test_shell_captures_and_keeps_to_its_limit(void **state)
{
    (void)state;
    struct error error;
    struct shell_output output;
    struct shell_command command = {.line = "echo 12; echo warning >&2"};
    assert_true(shell_run(&command, 30 * NS_PER_S, &output, &error));
    assert_string_equal(text_string(&output.out), "12\n");
    assert_string_equal(text_string(&output.err), "warning\n");
    shell_output_free(&output);
    command.line = "yes";
    assert_false(shell_run(&command, 100 * NS_PER_MS, &output, &error));
    assert_contains(error.message, "did not end within 100 ms");
    assert_true(output.out.length <= 3 * 64 * 1024);
    shell_output_free(&output);
}

static void test_command_that_cannot_be_killed_is_not_waited_for(void **state)
{
    (void)state;
    struct error error;
    refuses_signals = true;
    bool succeeded =
        shell_run(&(struct shell_command){.line = "exec sleep 60"}, NS_PER_MS, NULL, &error);
    refuses_signals = false;
    assert_false(succeeded);
    assert_contains(error.message, "did not end within 1");
    assert_true(last_refused > 0);
    assert_int_equal(waitpid(last_refused, NULL, WNOHANG), 0);
    kill(last_refused, SIGKILL);
    waitpid(last_refused, NULL, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shell_captures_and_keeps_to_its_limit),
        cmocka_unit_test(test_command_that_cannot_be_killed_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
