#include "driver/server/deadline.h"

#include <errno.h>
#include <time.h>

#include "scenarios/base/units.h"

static uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t deadline_after(uint64_t wait_ns)
{
    uint64_t now_ns = clock_now_ns();
    return wait_ns > UINT64_MAX - now_ns ? UINT64_MAX : now_ns + wait_ns;
}

bool deadline_passed(uint64_t deadline_ns)
{
    return clock_now_ns() >= deadline_ns;
}

bool deadline_poll(struct pollfd *watched, nfds_t count, uint64_t deadline_ns)
{
    int ready;
    do {
        uint64_t now_ns = clock_now_ns();
        uint64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
        struct timespec left = {(time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S)};
        ready = ppoll(watched, count, &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool deadline_wait(int descriptor, short events, uint64_t deadline_ns)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    return deadline_poll(&watched, 1, deadline_ns);
}
