#include "driver/experiment/ticker.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/os/clock.h"
#include "driver/os/periodic.h"

#define PERIOD_NS (500 * NS_PER_MS)

struct totals {
    uint64_t time_ns, ok, failed, latency_sum_ns;
};

struct ticker {
    const struct observer *observer;
    struct progress progress;
    struct periodic *periodic;
    struct totals last; /* at the previous tick */

    pthread_mutex_t lock; /* for the rest; never held while the observer runs */
    struct tick tick;     /* its counts are those at which the activity began */
    uint64_t end_ns;
};

static uint64_t ticker_tick(void *context)
{
    struct ticker *ticker = context;
    pthread_mutex_lock(&ticker->lock);
    ticker->tick.count++;
    struct tick tick = ticker->tick;
    uint64_t end_ns = ticker->end_ns;
    pthread_mutex_unlock(&ticker->lock);

    struct totals last = ticker->last;
    struct totals now = {clock_now_ns(), atomic_load(&ticker->progress.ok),
                         atomic_load(&ticker->progress.failed),
                         atomic_load(&ticker->progress.latency_sum_ns)};
    uint64_t ended = now.ok + now.failed - last.ok - last.failed;
    tick.left_ns = elapsed(now.time_ns, end_ns);
    tick.rate =
        (double)(now.ok - last.ok) * (double)NS_PER_S / (double)(now.time_ns - last.time_ns);
    tick.latency_ns =
        ended ? (double)(now.latency_sum_ns - last.latency_sum_ns) / (double)ended : NAN;
    tick.ok = now.ok - tick.ok;
    tick.failed = now.failed - tick.failed;
    ticker->last = now;
    if (tick.activity)
        ticker->observer->on_tick(&tick);
    return PERIOD_NS;
}

struct ticker *ticker_start(const struct observer *observer)
{
    if (!observer->on_tick)
        return NULL;
    struct ticker *ticker = memory_allocate(1, sizeof *ticker);
    ticker->observer = observer;
    ticker->last.time_ns = clock_now_ns();
    pthread_mutex_init(&ticker->lock, NULL);
    ticker->periodic = periodic_start(ticker_tick, ticker, PERIOD_NS);
    return ticker;
}

void ticker_stop(struct ticker *ticker)
{
    if (ticker)
        periodic_stop(ticker->periodic);
    free(ticker);
}

struct progress *ticker_progress(struct ticker *ticker)
{
    return ticker ? &ticker->progress : NULL;
}

void ticker_set_activity(struct ticker *ticker, const char *activity)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->tick.activity = activity;
    ticker->tick.ok = atomic_load(&ticker->progress.ok);
    ticker->tick.failed = atomic_load(&ticker->progress.failed);
    pthread_mutex_unlock(&ticker->lock);
}

void ticker_set_summary(struct ticker *ticker, const char *summary, uint64_t left_ns)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    snprintf(ticker->tick.summary, sizeof ticker->tick.summary, "%s", summary);
    ticker->end_ns = clock_now_ns() + left_ns;
    pthread_mutex_unlock(&ticker->lock);
}
