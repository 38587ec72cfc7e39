#include "bench-fixtures/server/alarms.h"

#include <sys/timerfd.h>

#include "bench-fixtures/server/clock.h"
#include "scenarios/base/memory.h"

/* Setting the timer also clears its readiness, so it is never read. */
static void timer_set(const struct alarms *alarms)
{
    struct itimerspec when = {0};
    if (alarms->count)
        when.it_value = clock_timespec(alarms->heap[0].due_ns);
    timerfd_settime(alarms->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static struct alarm heap_pop(struct alarms *alarms)
{
    struct alarm *heap = alarms->heap;
    struct alarm first = heap[0];
    struct alarm last = heap[--alarms->count];
    size_t hole = 0;
    for (size_t child = 1; child < alarms->count; child = 2 * hole + 1) {
        if (child + 1 < alarms->count && heap[child + 1].due_ns < heap[child].due_ns)
            child++;
        if (last.due_ns <= heap[child].due_ns)
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = last;
    return first;
}

static void on_timer(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct alarms *alarms = poll->data;
    while (alarms->count && alarms->heap[0].due_ns <= clock_now_ns())
        alarms->ring(heap_pop(alarms));
    timer_set(alarms);
}

int alarms_start(struct alarms *alarms, uv_loop_t *loop, void (*ring)(struct alarm alarm))
{
    alarms->ring = ring;
    alarms->poll.data = alarms;
    alarms->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (alarms->timer_fd < 0)
        return uv_translate_sys_error(errno);
    int status = uv_poll_init(loop, &alarms->poll, alarms->timer_fd);
    return status ? status : uv_poll_start(&alarms->poll, UV_READABLE, on_timer);
}

void alarms_add(struct alarms *alarms, struct alarm alarm)
{
    if (alarms->count == alarms->capacity) {
        alarms->capacity = 2 * alarms->capacity + 64;
        alarms->heap = memory_resize(alarms->heap, alarms->capacity, sizeof alarm);
    }
    size_t hole = alarms->count++;
    for (; hole && alarm.due_ns < alarms->heap[(hole - 1) / 2].due_ns; hole = (hole - 1) / 2)
        alarms->heap[hole] = alarms->heap[(hole - 1) / 2];
    alarms->heap[hole] = alarm;
    if (hole == 0)
        timer_set(alarms);
}
