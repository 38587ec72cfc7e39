#include "bench-fixtures/server/work.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenarios/base/units.h"

/* A step is a shift, an exclusive or and a multiplication: five cycles on most processors. */
#define STEPS_PER_UNIT 600

__attribute__((always_inline)) static inline void chain_run(uint64_t value, double units)
{
    for (uint64_t steps = (uint64_t)(units * STEPS_PER_UNIT); steps > 0; steps--) {
        value = (value ^ (value >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
        /* Hides the value from the optimiser, which can then neither fold nor drop the chain. */
        __asm__ volatile("" : "+r"(value));
    }
}

/* Not inlined, so that every caller runs the very same instructions. */
__attribute__((noinline)) void work_run(double units)
{
    chain_run(1, units);
}

__attribute__((noinline)) void work_run_slow_path(double units)
{
    chain_run(2, units);
}

static uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

uint64_t work_run_in_child(double units)
{
    pid_t child = fork();
    if (child < 0) {
        /* Carrying on would serve the request for less than its stated cost. */
        perror("abload-fixture: cannot fork for --child-work");
        _exit(EXIT_FAILURE);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work_run(units);
        _exit(EXIT_SUCCESS);
    }
    struct rusage usage = {0};
    while (wait4(child, NULL, 0, &usage) < 0 && errno == EINTR)
        continue;
    return timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
}
