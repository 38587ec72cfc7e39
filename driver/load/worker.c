#include "driver/load/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/load/clock.h"

/* How often a slice looks at its own CPU use. */
#define TICK_NS (50 * NS_PER_MS)
/* How long requests under way get to finish after a stop. */
#define STOP_GRACE_NS (300 * NS_PER_MS)
/* With some connections open, how long to wait for the rest: past TCP's second retransmission. */
#define CONNECT_PATIENCE_NS (3500 * NS_PER_MS)

/* More attempts at once would overflow a common accept queue. */
enum {
    CONNECTS_AT_ONCE = 64
};

static void worker_on_stop(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    ((struct worker *)poll->data)->is_told_to_stop = true;
    uv_poll_stop(poll);
}

int worker_init(struct worker *worker, const struct load_shared *shared, uint32_t position)
{
    const struct scenario *scenario = shared->setup.scenario;
    worker->shared = shared;
    worker->position = position;
    worker->times_descriptor = -1;
    for (size_t arm = 0; arm < scenario->arm_count; arm++)
        worker->tallies[arm] = tally_create(scenario->request_count, scenario->load.ramp.count);
    worker->desk.sessions = session_context_create(mix_wire(scenario->protocol),
                                                   scenario->load.streams, lane_on_exchange_end);
    if (!worker->desk.sessions)
        return ENOMEM;
    uv_loop_t *loop = &worker->desk.loop;
    int code = -uv_loop_init(loop);
    worker->has_loop = code == 0;
    if (code == 0)
        code = alarm_init(&worker->alarm, loop);
    if (code == 0)
        code = -uv_poll_init(loop, &worker->stop_poll, shared->setup.stop_descriptor);
    worker->stop_poll.data = worker;
    return code ? code : -uv_poll_start(&worker->stop_poll, UV_READABLE, worker_on_stop);
}

static void worker_close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void worker_free(struct worker *worker)
{
    if (worker->has_loop) {
        uv_walk(&worker->desk.loop, worker_close_handle, NULL);
        uv_run(&worker->desk.loop, UV_RUN_DEFAULT);
        uv_loop_close(&worker->desk.loop);
    }
    alarm_free(&worker->alarm);
    if (worker->times_descriptor >= 0)
        close(worker->times_descriptor);
    if (worker->desk.sessions)
        session_context_destroy(worker->desk.sessions);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        free(worker->tallies[arm]);
}

void worker_enter_thread(struct worker *worker)
{
    worker->times_descriptor = thread_prepare(&worker->shared->setup.cpus, worker->position);
}

/* One turn of the loop, which sleeps until `wake_ns` at the latest. */
static void worker_turn(struct worker *worker, uint64_t wake_ns)
{
    bool sleeps = wake_ns > worker->desk.now_ns;
    if (sleeps)
        alarm_set(&worker->alarm, wake_ns);
    uv_run(&worker->desk.loop, sleeps ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    worker->desk.now_ns = clock_now_ns();
}

/* ---- Connections ---- */

void worker_attach(struct worker *worker, size_t arm, const struct address *address)
{
    const struct load_shared *shared = worker->shared;
    const struct scenario *scenario = shared->setup.scenario;
    const struct load_settings *load = &scenario->load;
    uint32_t threads = shared->setup.threads;
    const char *name = scenario->tls.sni ? scenario->tls.sni : scenario->arms[arm].url.host;
    struct tls_peer *peer = shared->tls ? tls_peer_create(shared->tls, name) : NULL;
    if (shared->tls && !peer)
        memory_exhausted();
    uint32_t quota = load->requests_per_connection;

    struct lane *lane = memory_allocate(1, sizeof *lane);
    lane->mix = &shared->mixes[arm];
    lane->recorder = (struct recorder){worker->tallies[arm], .timeout_ns = load->timeout_ns};
    lane->pool = (struct pool){
        .route = {.desk = &worker->desk,
                  .address = *address,
                  .sources = shared->sources,
                  .source_count = load->source_addresses.count,
                  .next_source = worker->position,
                  .tls_peer = peer},
        .wanted = load->connections / threads + (worker->position < load->connections % threads),
        .streams = quota ? (uint32_t)least(load->streams, quota) : load->streams,
        .requests_per_connection = quota,
        .timeout_ns = load->timeout_ns,
        .tally = worker->tallies[arm],
    };
    lane_init(lane, load->streams, mix_wire(scenario->protocol));
    if (worker->reuse[arm] == REUSE_NEVER && lane->pool.reuse == REUSE_UNKNOWN)
        lane->pool.reuse = REUSE_NEVER;
    worker->lanes[arm] = lane;
}

void worker_disconnect(struct worker *worker, size_t arm)
{
    struct lane *lane = worker->lanes[arm];
    if (!lane)
        return;
    worker->reuse[arm] = lane->pool.reuse;
    pool_close(&lane->pool);
    while (lane->pool.unparked > 0)
        worker_turn(worker, 0);
    if (lane->pool.route.tls_peer)
        tls_peer_destroy(lane->pool.route.tls_peer);
    lane_free(lane);
    free(lane);
    worker->lanes[arm] = NULL;
}

void worker_begin_phase(struct worker *worker, const struct load_phase *phase)
{
    const struct load_setup *setup = &worker->shared->setup;
    struct lane *lane = worker->lanes[phase->arm];
    tally_clear(lane->recorder.tally);
    if (setup->scenario->protocol != PROTOCOL_H1)
        lane->recorder.tally->counts.negotiated.window_bytes = SESSION_WINDOW_BYTES;
    pacer_init(&lane->pacer, &phase->schedule, worker->position, setup->threads);
    lane->pool.is_measured = phase->is_measured;
    pool_count(&lane->pool);
    worker->steal[phase->arm] = phase->is_measured ? thread_read_steal() : (struct thread_steal){0};
}

void worker_end_phase(struct worker *worker, size_t arm)
{
    pool_count(&worker->lanes[arm]->pool);
    /* The kernel counts stolen time in ticks, which are too coarse for one slice. */
    struct counts *counts = &worker->tallies[arm]->counts;
    struct thread_steal before = worker->steal[arm];
    struct thread_steal after = thread_read_steal();
    counts->has_driver_stolen = before.wall_ns > 0 && after.wall_ns > before.wall_ns;
    if (counts->has_driver_stolen)
        counts->driver_stolen_ns =
            (uint64_t)((double)elapsed(before.stolen_ns, after.stolen_ns) /
                       (double)(after.wall_ns - before.wall_ns) * (double)counts->driver_wall_ns);
}

void worker_connect(struct worker *worker, size_t arm, uint32_t limit)
{
    struct pool *pool = &worker->lanes[arm]->pool;
    worker_turn(worker, 0);
    pool_thaw(pool);
    uint32_t attempts = (uint32_t)least(limit, pool->wanted - pool->active - pool->opening);
    while (!worker->is_told_to_stop) {
        while (attempts > 0 && pool->opening < CONNECTS_AT_ONCE && pool_open_one(pool))
            attempts--;
        uint64_t patience_ns = pool->active ? CONNECT_PATIENCE_NS : NEVER;
        uint64_t wake_ns = pool->progress_ns + least(patience_ns, pool->timeout_ns);
        if (pool->opening == 0 || worker->desk.now_ns >= wake_ns)
            break;
        worker_turn(worker, wake_ns);
    }
    struct lane *lane = worker->lanes[arm];
    lane->sweep_ns = least(lane->sweep_ns, pool_sweep(pool, 0));
}

/* ---- A slice ---- */

/* The worker's own time in a slice. */
struct effort {
    struct thread_times start, tick;
    uint64_t spun_ns, spun_at_tick_ns;
    uint64_t frozen_ns;
    struct slice_totals told; /* to the pulse */
};

static void worker_tell(const struct worker *worker, const struct lane *lane, struct effort *effort)
{
    struct pulse *pulse = worker->shared->setup.pulse;
    const struct slice_totals *totals = &lane->recorder.totals;
    if (!pulse)
        return;
    uint64_t ok = totals->ok - effort->told.ok;
    atomic_fetch_add(&pulse->ok, ok);
    atomic_fetch_add(&pulse->failed, totals->all.count - effort->told.all.count - ok);
    atomic_fetch_add(&pulse->latency_sum_ns, totals->all.sum_ns - effort->told.all.sum_ns);
    effort->told = *totals;
}

static void worker_tick(struct worker *worker, struct lane *lane, struct effort *effort)
{
    struct thread_times now = thread_read_times(worker->times_descriptor);
    uint64_t wanted_ns = now.cpu_ns - effort->tick.cpu_ns + now.queued_ns - effort->tick.queued_ns;
    wanted_ns = elapsed(effort->spun_ns - effort->spun_at_tick_ns, wanted_ns);
    lane->is_saturated = wanted_ns * 10 >= (now.wall_ns - effort->tick.wall_ns) * 9;
    effort->frozen_ns += elapsed(effort->tick.wall_ns + 2 * TICK_NS, now.wall_ns);
    worker_tell(worker, lane, effort);
    effort->tick = now;
    effort->spun_at_tick_ns = effort->spun_ns;
}

static void worker_bill(struct worker *worker, struct counts *counts, const struct effort *effort)
{
    struct thread_times end = thread_read_times(worker->times_descriptor);
    uint64_t wall_ns = end.wall_ns - effort->start.wall_ns;
    uint64_t cpu_ns = end.cpu_ns - effort->start.cpu_ns;
    uint64_t starved_ns = greatest(end.queued_ns - effort->start.queued_ns, effort->frozen_ns);
    counts->driver_wall_ns += wall_ns;
    counts->driver_cpu_ns += cpu_ns;
    counts->driver_busy_ns += elapsed(effort->spun_ns, cpu_ns);
    counts->driver_starved_ns += least(starved_ns, elapsed(cpu_ns, wall_ns));
}

/* Sleeps until the lane next has something to do. The last moments before a request is due are
 * spent polling, since waking takes longer than a request may be late. */
static void worker_wait(struct worker *worker, struct lane *lane, struct effort *effort)
{
    struct desk *desk = &worker->desk;
    uint64_t before_ns = desk->now_ns;
    uint64_t wake_ns = least(effort->tick.wall_ns + TICK_NS, lane->sweep_ns);
    wake_ns = least(wake_ns, lane->pool.thaw_ns);
    if (pacer_end_ns(&lane->pacer) > before_ns)
        wake_ns = least(wake_ns, pacer_end_ns(&lane->pacer));
    uint64_t due_ns = NEVER;
    if (lane->unused.first && !lane->pacer.is_stopped)
        due_ns = pacer_is_open_loop(&lane->pacer) ? pacer_due_ns(&lane->pacer) : before_ns;
    if (due_ns != NEVER)
        wake_ns =
            least(wake_ns, due_ns - (worker->shared->setup.may_spin ? worker->alarm.lead_ns : 0));

    uint64_t events = desk->events;
    lane->awake_ns = greatest(wake_ns, before_ns);
    worker_turn(worker, wake_ns);
    if (wake_ns <= before_ns && due_ns != NEVER && due_ns > before_ns && desk->events == events)
        effort->spun_ns += least(desk->now_ns, due_ns) - before_ns;
}

/* Fixed work has no end in time, so it needs one for a server that has gone away. */
static bool worker_must_stop(const struct worker *worker, const struct lane *lane,
                             const struct load_slice *slice)
{
    const struct pool *pool = &lane->pool;
    uint64_t now_ns = worker->desk.now_ns;
    bool is_hopeless = lane->pacer.schedule.requests != NEVER && pool_is_cut_off(pool) &&
                       !lane->is_unreached &&
                       elapsed(pool->failing_since_ns, now_ns) > pool->timeout_ns;
    return worker->is_told_to_stop || now_ns >= slice->deadline_ns || is_hopeless;
}

void worker_run_slice(struct worker *worker, const struct load_slice *slice, uint64_t start_ns,
                      struct quorum *quorum)
{
    struct lane *lane = worker->lanes[slice->arm];
    struct desk *desk = &worker->desk;
    struct effort effort = {.start = thread_read_times(worker->times_descriptor)};
    effort.tick = effort.start;
    desk->now_ns = clock_now_ns();
    bool shares_schedule = pacer_is_open_loop(&lane->pacer) && worker->shared->setup.threads > 1;
    lane_start(lane, slice->stretch, shares_schedule ? start_ns : desk->now_ns, quorum);

    lane->recorder.keeps_timeline = slice->is_whole;
    uint64_t abandon_ns = NEVER;
    bool was_cut_short = lane->is_unreached;
    for (lane_advance(lane); !lane_is_drained(lane); lane_advance(lane)) {
        if (!lane->pacer.is_stopped && worker_must_stop(worker, lane, slice)) {
            was_cut_short = true;
            lane_stop(lane);
        }
        if (worker->is_told_to_stop)
            abandon_ns = least(abandon_ns, desk->now_ns + STOP_GRACE_NS);
        if (desk->now_ns >= abandon_ns) {
            was_cut_short = true;
            lane_abandon(lane);
        }
        if (!lane_is_drained(lane))
            worker_wait(worker, lane, &effort);
        if (desk->now_ns >= effort.tick.wall_ns + TICK_NS)
            worker_tick(worker, lane, &effort);
    }
    worker->report.account = (struct slice_account){
        .totals = recorder_totals(&lane->recorder),
        .wall_ns = elapsed(lane->recorder.start_ns, desk->now_ns),
        .last_send_ns = elapsed(lane->recorder.start_ns, lane->last_send_ns),
        .queue_ns = slice_account_queue_ns(lane->recorder.tally->counts.latency_floor_ns),
        .reached_ns = lane->pacer.reached_ns,
        .is_spent = pacer_is_spent(&lane->pacer),
        .was_cut_short = was_cut_short,
    };
    worker_tell(worker, lane, &effort);
    worker_bill(worker, &lane->recorder.tally->counts, &effort);
}
