#include "driver/cli/stop.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "scenarios/base/memory.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static sigset_t stop_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&set, stop_signals[i]);
    /* Under nohup, a hang-up is meant to change nothing. */
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
        sigdelset(&set, SIGHUP);
    return set;
}

int stop_open(void)
{
    sigset_t set = stop_set();
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

int stop_signal(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i]) == 1)
            return stop_signals[i];
    return 0;
}

void stop_close(int descriptor)
{
    struct signalfd_siginfo taken;
    while (read(descriptor, &taken, sizeof taken) > 0)
        continue;
    close(descriptor);
    sigset_t set = stop_set();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}
