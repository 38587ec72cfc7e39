/* Blocking waits that end at a time on the monotonic clock. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

/* The time that is `wait_ns` from now, or UINT64_MAX if that is later. */
uint64_t deadline_after(uint64_t wait_ns);
bool deadline_passed(uint64_t deadline_ns);

/* poll() until the deadline; whether anything is ready. It looks once even if that has passed. */
bool deadline_poll(struct pollfd *watched, nfds_t count, uint64_t deadline_ns);

/* The same for one descriptor. With -1 it only waits. */
bool deadline_wait(int descriptor, short events, uint64_t deadline_ns);
