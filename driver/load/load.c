#include "driver/load/load.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/load/clock.h"
#include "driver/load/crew.h"
#include "driver/load/dial.h"

/* Time for every worker to wake before a schedule that they share begins. */
#define START_LEAD_NS (200 * NS_PER_US)

enum {
    DESCRIPTORS_PER_THREAD = 8,
    /* Past this many TLS connections, their buffers (33 KB each) outweigh the CPU that they save.
     */
    TLS_CONNECTIONS_WITH_BUFFERS = 1024,
};

struct load {
    struct load_shared shared;
    struct crew *crew;
    bool is_connected[ARMS_MAX];
    struct load_contact contacts[ARMS_MAX];
    struct schedule schedules[ARMS_MAX];
};

/* ---- Setting up ---- */

static bool load_check_source(const struct address *source, const char *name, struct error *error)
{
    int probe = socket(source->storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_local = probe >= 0 && bind(probe, address_socket(source), source->length) == 0;
    if (!is_local)
        error_set(error, "cannot connect from %s: %s", name,
                  errno == EADDRNOTAVAIL ? "it is not an address of this machine"
                                         : strerror(errno));
    if (probe >= 0)
        close(probe);
    return is_local;
}

static bool load_find_sources(struct load_shared *shared, struct error *error)
{
    const struct strings *names = &shared->setup.scenario->load.source_addresses;
    shared->sources = memory_allocate(names->count, sizeof *shared->sources);
    for (size_t i = 0; i < names->count; i++) {
        struct addresses found;
        if (!addresses_resolve(&found, names->items[i], 0, error) ||
            !load_check_source(&found.items[0], names->items[i], error))
            return false;
        shared->sources[i] = found.items[0];
    }
    return true;
}

static bool load_prepare_tls(struct load_shared *shared, struct error *error)
{
    static const enum tls_version versions[] = {
        [TLS_CHOICE_ANY] = TLS_VERSION_ANY,
        [TLS_CHOICE_1_2] = TLS_VERSION_1_2,
        [TLS_CHOICE_1_3] = TLS_VERSION_1_3,
    };
    const struct scenario *scenario = shared->setup.scenario;
    const struct tls_settings *tls = &scenario->tls;
    if (!scenario->arms[0].url.is_tls)
        return true;
    struct tls_options options = {
        .wire = mix_wire(scenario->protocol),
        .insecure = tls->insecure,
        .resume = tls->resume,
        .version = versions[tls->version],
        .cacert = tls->cacert,
        .cert = tls->cert,
        .key = tls->key,
        .ciphers = tls->ciphers,
        .groups = tls->groups,
        .save_memory = scenario->load.connections > TLS_CONNECTIONS_WITH_BUFFERS,
    };
    char cause[TLS_CAUSE_SIZE];
    shared->tls = tls_context_create(&options, cause);
    return shared->tls || error_set(error, "%s", cause);
}

struct load *load_create(const struct load_setup *setup, struct error *error)
{
    const struct scenario *scenario = setup->scenario;
    size_t arms_at_once = scenario->experiment.exclusive ? 1 : scenario->arm_count;
    uint64_t sockets = (uint64_t)scenario->load.connections * arms_at_once;
    struct load *load = memory_allocate(1, sizeof *load);
    load->shared.setup = *setup;
    if (dial_reserve(sockets + (uint64_t)setup->threads * DESCRIPTORS_PER_THREAD, sockets, error) &&
        load_find_sources(&load->shared, error) && load_prepare_tls(&load->shared, error))
        load->crew = crew_create(&load->shared, error);
    if (load->crew)
        return load;
    load_destroy(load);
    return NULL;
}

void load_destroy(struct load *load)
{
    if (!load)
        return;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        load_disconnect(load, arm);
        mix_free(&load->shared.mixes[arm]);
    }
    if (load->crew)
        crew_destroy(load->crew);
    if (load->shared.tls)
        tls_context_destroy(load->shared.tls);
    free(load->shared.sources);
    free(load);
}

/* ---- Prepare ---- */

struct preparation {
    const struct load_phase *phase;
    const struct address *address; /* NULL to keep the connections */
};

static void load_prepare_task(struct worker *worker, const void *argument)
{
    const struct preparation *preparation = argument;
    size_t arm = preparation->phase->arm;
    if (preparation->address) {
        worker_disconnect(worker, arm);
        worker_attach(worker, arm, preparation->address);
    }
    worker_begin_phase(worker, preparation->phase);
    /* One each at first, or one worker could fill a short listen queue and shut the others out. */
    worker_connect(worker, arm, preparation->address ? 1 : UINT32_MAX);
    const struct pool *pool = &worker->lanes[arm]->pool;
    worker->report.has_contact = pool->has_opened;
    worker->report.setback = pool->route.setback;
}

static void load_connect_task(struct worker *worker, const void *argument)
{
    worker_connect(worker, *(const size_t *)argument, UINT32_MAX);
}

static struct load_contact load_try(struct load *load, const struct load_phase *phase,
                                    const struct address *address)
{
    struct load_contact contact = {.address = *address};
    crew_run(load->crew, load_prepare_task, &(struct preparation){phase, address});
    for (uint32_t i = 0; i < load->shared.setup.threads; i++)
        contact.is_made |= crew_worker(load->crew, i)->report.has_contact;
    contact.setback = crew_worker(load->crew, 0)->report.setback;
    if (contact.is_made)
        crew_run(load->crew, load_connect_task, &phase->arm);
    return contact;
}

struct load_contact load_prepare(struct load *load, const struct load_phase *phase)
{
    size_t arm = phase->arm;
    struct load_contact *contact = &load->contacts[arm];
    load->schedules[arm] = phase->schedule;
    if (load->is_connected[arm]) {
        crew_run(load->crew, load_prepare_task, &(struct preparation){phase, NULL});
        return *contact;
    }
    const struct scenario *scenario = load->shared.setup.scenario;
    mix_prepare(&load->shared.mixes[arm], scenario, &scenario->arms[arm].url, phase->port);
    load->is_connected[arm] = true;
    /* An address that accepts and then fails is the server: its error is the one to show. */
    for (size_t i = 0; i < phase->addresses.count; i++) {
        *contact = load_try(load, phase, &phase->addresses.items[i]);
        if (contact->is_made || contact->setback.class != ERROR_CONNECT)
            break;
    }
    return *contact;
}

static void load_disconnect_task(struct worker *worker, const void *argument)
{
    worker_disconnect(worker, *(const size_t *)argument);
}

void load_disconnect(struct load *load, size_t arm)
{
    if (load->is_connected[arm])
        crew_run(load->crew, load_disconnect_task, &arm);
    load->is_connected[arm] = false;
}

/* ---- Run a slice ---- */

struct slice_order {
    const struct load_slice *slice;
    bool is_unreached;
    uint64_t start_ns;
    struct quorum *quorum;
};

static void load_slice_task(struct worker *worker, const void *argument)
{
    const struct slice_order *order = argument;
    worker->lanes[order->slice->arm]->is_unreached = order->is_unreached;
    worker_run_slice(worker, order->slice, order->start_ns, order->quorum);
}

struct load_progress load_run_slice(struct load *load, const struct load_slice *slice)
{
    struct quorum quorum;
    quorum_reset(&quorum, load->shared.setup.threads);
    struct slice_order order = {slice, !load->contacts[slice->arm].is_made, 0, &quorum};
    if (!order.is_unreached)
        crew_run(load->crew, load_connect_task, &slice->arm);
    order.start_ns = clock_now_ns() + START_LEAD_NS;
    crew_run(load->crew, load_slice_task, &order);

    struct slice_account account = crew_worker(load->crew, 0)->report.account;
    for (uint32_t i = 1; i < load->shared.setup.threads; i++)
        slice_account_merge(&account, &crew_worker(load->crew, i)->report.account);
    return (struct load_progress){
        .ok = account.totals.ok,
        .failed = account.totals.failed,
        .ended = account.totals.all.count,
        .streaks = account.totals.streaks,
        .wall_ns = account.wall_ns,
        .latency_sum_ns = account.totals.all.sum_ns,
        .measured_ns = slice_account_measured_ns(&account, &load->schedules[slice->arm],
                                                 slice->stretch.from_ns, slice->is_whole),
        .reached_ns = account.reached_ns,
        .is_spent = account.is_spent,
        .was_cut_short = account.was_cut_short,
    };
}

/* ---- Collect ---- */

struct collection {
    size_t arm;
    struct tally *tally;
    pthread_mutex_t *lock;
};

static void load_collect_task(struct worker *worker, const void *argument)
{
    const struct collection *collection = argument;
    worker_end_phase(worker, collection->arm);
    pthread_mutex_lock(collection->lock);
    tally_merge(collection->tally, worker->tallies[collection->arm]);
    pthread_mutex_unlock(collection->lock);
}

void load_collect(struct load *load, size_t arm, struct tally *tally)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    crew_run(load->crew, load_collect_task, &(struct collection){arm, tally, &lock});
}
