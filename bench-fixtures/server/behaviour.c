#include "bench-fixtures/server/behaviour.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "bench-fixtures/server/clock.h"
#include "bench-fixtures/server/work.h"
#include "scenarios/base/memory.h"

#define DEFERRED_BATCH_NS (50 * NS_PER_MS)
#define SHARE_PARTS UINT64_C(1000000000)

struct behaviour *behaviour_create(const struct fixture_options *options)
{
    struct behaviour *behaviour =
        mmap(NULL, sizeof *behaviour, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (behaviour == MAP_FAILED)
        return NULL;
    behaviour->options = *options;
    behaviour->started_ns = clock_now_ns();
    return behaviour;
}

/* Each period ends with its stall, so all workers agree on it without talking to each other. */
void behaviour_stall(const struct behaviour *behaviour)
{
    const struct fixture_options *options = &behaviour->options;
    if (!options->stall_ns)
        return;
    uint64_t now_ns = clock_now_ns();
    uint64_t left_ns =
        options->stall_every_ns - (now_ns - behaviour->started_ns) % options->stall_every_ns;
    if (left_ns <= options->stall_ns)
        clock_sleep_until(now_ns + left_ns);
}

static _Noreturn void crash(uint64_t requests)
{
    fprintf(stderr, "abload-fixture: crashing after %" PRIu64 " requests, as asked\n", requests);
    /* The limit alone does not stop a dump that is piped to a program. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    abort();
}

/* Of the first n requests exactly floor(n * share) fail. */
static bool request_fails(double share, uint64_t index)
{
    uint64_t parts = (uint64_t)(share * (double)SHARE_PARTS + 0.5);
    return (index % SHARE_PARTS) * parts % SHARE_PARTS + parts >= SHARE_PARTS;
}

/* Only time spent working warms the server up, as with a just-in-time compiler. */
static void handler_work(struct behaviour *behaviour)
{
    const struct fixture_options *options = &behaviour->options;
    uint64_t busy_ns = behaviour->cold_busy_ns;
    if (busy_ns >= options->cold_ns) {
        work_run(options->work);
        return;
    }
    double coldness = 1 - (double)busy_ns / (double)options->cold_ns;
    uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    work_run(options->work * (1 + (options->cold_factor - 1) * coldness));
    behaviour->cold_busy_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

static void costs_pay(struct behaviour *behaviour, const char *path)
{
    const struct fixture_options *options = &behaviour->options;
    handler_work(behaviour);
    if (options->slow_path && strncmp(path, options->slow_path, strlen(options->slow_path)) == 0)
        work_run_slow_path(options->slow_work);
    if (options->child_work > 0)
        behaviour->stats.exited_children_cpu_ns += work_run_in_child(options->child_work);
    if (options->defer_work > 0)
        behaviour->deferred_requests++;
    if (options->leak_bytes)
        memset(memory_allocate(options->leak_bytes, 1), 1, options->leak_bytes);
}

/* Returns when the token is there. The bucket's whole state is the time at which it would be
 * full again, and each token taken puts that off by one interval. */
static uint64_t bucket_take(struct behaviour *behaviour, uint64_t now_ns)
{
    uint64_t interval_ns = (uint64_t)((double)NS_PER_S / behaviour->options.bucket_rate);
    uint64_t capacity_ns = interval_ns * behaviour->options.bucket_burst;
    uint64_t before_ns = behaviour->bucket_full_at_ns;
    uint64_t after_ns;
    do
        after_ns = (before_ns > now_ns ? before_ns : now_ns) + interval_ns;
    while (!atomic_compare_exchange_weak(&behaviour->bucket_full_at_ns, &before_ns, after_ns));
    return after_ns - now_ns > capacity_ns ? after_ns - capacity_ns : now_ns;
}

static uint64_t reply_due_ns(struct behaviour *behaviour, uint64_t success_number)
{
    const struct fixture_options *options = &behaviour->options;
    uint64_t wait_ns = options->delay_ns;
    if (options->hold_ns && success_number % options->hold_every == 0)
        wait_ns += options->hold_ns;
    if (options->bucket_rate <= 0)
        return wait_ns ? clock_now_ns() + wait_ns : 0;
    uint64_t now_ns = clock_now_ns();
    uint64_t due_ns = bucket_take(behaviour, now_ns) + wait_ns;
    return due_ns > now_ns ? due_ns : 0;
}

struct reply behaviour_serve(struct behaviour *behaviour, const char *path)
{
    struct stats *stats = &behaviour->stats;
    behaviour_stall(behaviour);
    uint64_t index = stats->requests++;
    if (index == 0)
        stats->first_request_cpu_ns = stats_cpu_ns(stats);
    if (index == behaviour->options.crash_after)
        crash(index);
    if (request_fails(behaviour->options.error_share, index)) {
        stats->errors++;
        return (struct reply){.kind = REPLY_UNAVAILABLE};
    }
    uint64_t success_number = ++stats->ok;
    costs_pay(behaviour, path);
    return (struct reply){.kind = REPLY_OK, .due_ns = reply_due_ns(behaviour, success_number)};
}

void *behaviour_run_deferred(void *shared_behaviour)
{
    struct behaviour *behaviour = shared_behaviour;
    for (;;) {
        clock_sleep_until(clock_now_ns() + DEFERRED_BATCH_NS);
        uint64_t requests = atomic_exchange(&behaviour->deferred_requests, 0);
        if (!requests)
            continue;
        behaviour_stall(behaviour);
        work_run((double)requests * behaviour->options.defer_work);
        stats_mark_serving(&behaviour->stats);
    }
    return NULL;
}
