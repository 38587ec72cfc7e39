#include "driver/experiment/ticker.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "driver/os/clock.h"

#define PERIOD_NS (500 * NS_PER_MS)

struct ticker {
    const struct observer *observer;
    struct progress progress;
    pthread_t thread;
    pthread_mutex_t lock; /* for the rest; never held while the observer runs */
    uv_cond_t stopped;
    bool is_stopped;
    struct tick tick; /* its counts are those at which the activity began */
    uint64_t end_ns;
};

struct totals {
    uint64_t time_ns, ok, failed, latency_sum_ns;
};

static struct totals ticker_read(struct ticker *ticker)
{
    return (struct totals){clock_now_ns(), atomic_load(&ticker->progress.ok),
                           atomic_load(&ticker->progress.failed),
                           atomic_load(&ticker->progress.latency_sum_ns)};
}

static void *ticker_thread(void *argument)
{
    struct ticker *ticker = argument;
    struct totals last = ticker_read(ticker);
    for (uint64_t count = 1;; count++) {
        uint64_t wake_ns = last.time_ns + PERIOD_NS;
        pthread_mutex_lock(&ticker->lock);
        while (!ticker->is_stopped && uv_cond_timedwait(&ticker->stopped, &ticker->lock,
                                                        elapsed(clock_now_ns(), wake_ns)) == 0)
            continue;
        bool is_stopped = ticker->is_stopped;
        struct tick tick = ticker->tick;
        uint64_t end_ns = ticker->end_ns;
        pthread_mutex_unlock(&ticker->lock);
        if (is_stopped)
            return NULL;

        struct totals now = ticker_read(ticker);
        uint64_t ended = now.ok + now.failed - last.ok - last.failed;
        tick.count = count;
        tick.left_ns = elapsed(now.time_ns, end_ns);
        tick.rate =
            (double)(now.ok - last.ok) * (double)NS_PER_S / (double)(now.time_ns - last.time_ns);
        tick.latency_ns =
            ended ? (double)(now.latency_sum_ns - last.latency_sum_ns) / (double)ended : NAN;
        tick.ok = now.ok - tick.ok;
        tick.failed = now.failed - tick.failed;
        last = now;
        if (tick.activity)
            ticker->observer->on_tick(&tick);
    }
}

struct ticker *ticker_start(const struct observer *observer)
{
    if (!observer->on_tick)
        return NULL;
    struct ticker *ticker = memory_allocate(1, sizeof *ticker);
    ticker->observer = observer;
    pthread_mutex_init(&ticker->lock, NULL);
    uv_cond_init(&ticker->stopped);
    if (pthread_create(&ticker->thread, NULL, ticker_thread, ticker) == 0)
        return ticker;
    free(ticker);
    return NULL;
}

void ticker_stop(struct ticker *ticker)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->is_stopped = true;
    uv_cond_signal(&ticker->stopped);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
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
