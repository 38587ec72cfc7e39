#include "driver/os/deadline.h"

#include <errno.h>

#include "driver/os/clock.h"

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
        struct timespec left = clock_timespec(elapsed(clock_now_ns(), deadline_ns));
        ready = ppoll(watched, count, &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool deadline_wait(int descriptor, short events, uint64_t deadline_ns)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    return deadline_poll(&watched, 1, deadline_ns);
}
