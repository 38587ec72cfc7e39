#include "driver/os/alarm.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "driver/os/clock.h"

#define LEAD_MAX_NS (100 * NS_PER_US)
#define LEAD_STEP_NS 250

static void alarm_program(struct alarm *alarm, uint64_t time_ns)
{
    struct itimerspec setting = {.it_value = clock_timespec(time_ns == NEVER ? 0 : time_ns)};
    timerfd_settime(alarm->descriptor, TFD_TIMER_ABSTIME, &setting, NULL);
    alarm->set_ns = time_ns;
    alarm->has_rung = false;
}

static void alarm_cancel(struct alarm *alarm)
{
    if (alarm->set_ns != NEVER)
        alarm_program(alarm, NEVER);
}

static void alarm_on_ring(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    struct alarm *alarm = poll->data;
    if (alarm->has_rung) {
        /* Setting the timer again clears it, so this call is needed only if nobody did. */
        alarm_cancel(alarm);
        return;
    }
    alarm->has_rung = true;
    /* With three steps up for one down, the lead ends up where three wake-ups in four are in time.
     */
    if (elapsed(alarm->set_ns, clock_now_ns()) > alarm->lead_ns)
        alarm->lead_ns = least(alarm->lead_ns + 3 * LEAD_STEP_NS, LEAD_MAX_NS);
    else
        alarm->lead_ns = elapsed(LEAD_STEP_NS, alarm->lead_ns);
}

int alarm_init(struct alarm *alarm, uv_loop_t *loop)
{
    *alarm = (struct alarm){.set_ns = NEVER, .lead_ns = LEAD_MAX_NS / 4};
    alarm->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (alarm->descriptor < 0)
        return errno;
    int status = uv_poll_init(loop, &alarm->poll, alarm->descriptor);
    alarm->poll.data = alarm;
    return -(status ? status : uv_poll_start(&alarm->poll, UV_READABLE, alarm_on_ring));
}

void alarm_free(struct alarm *alarm)
{
    if (alarm->descriptor > 0)
        close(alarm->descriptor);
}

void alarm_set(struct alarm *alarm, uint64_t time_ns)
{
    if (alarm->has_rung || time_ns < alarm->set_ns)
        alarm_program(alarm, time_ns);
}
