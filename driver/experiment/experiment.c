#include "driver/experiment/experiment.h"

#include <time.h>
#include <unistd.h>

#include "driver/experiment/measure.h"
#include "driver/experiment/planner.h"
#include "driver/host/local.h"
#include "driver/load/libraries.h"
#include "driver/load/load.h"
#include "driver/os/signals.h"
#include "driver/server/machine.h"
#include "scenarios/base/random.h"

void experiment_open_result(struct result *result, const char *command, size_t case_count)
{
    *result = (struct result){
        .command = command, .version = ABLOAD_VERSION, .method_version = METHOD_FOUR_LOOKS};
    struct arena *arena = &result->arena;
    char started[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&now, &parts));
    result->started = arena_string(arena, started);
    result->clock_ns = clock_now_ns();
    result->libraries = libraries_list(arena);
    result->host = machine_describe(arena);
    result->planned_cases = (uint32_t)case_count;
    result->cases = arena_allocate(arena, case_count, sizeof *result->cases);
}

/* All the cases of a result draw the same one, so that one --seed repeats them. */
static uint64_t experiment_seed(const struct scenario *scenario, uint64_t origin_ns)
{
    if (scenario->experiment.has_seed)
        return scenario->experiment.seed;
    /* Short enough to type again. */
    return random_at(origin_ns, (uint64_t)getpid()) % 1000000000;
}

/* Drafts the plan, and gives the testbed the real engine and this machine as its host. Call
 * experiment_close() either way. `spec` comes with its watcher and its stop descriptor. */
static bool experiment_open(struct testbed *testbed, uint64_t seed, struct engine_spec *spec,
                            struct error *error)
{
    const struct scenario *scenario = testbed->scenario;
    struct pinning pinning = {0};
    bool is_pinned = pinning_choose(&pinning, scenario, error);
    testbed->plan = planner_draft(scenario, &pinning, seed);
    struct engine_spec given = *spec;
    *spec = engine_spec_make(&testbed->plan, scenario);
    spec->may_spin = cpus_count(&pinning.usable) > pinning.threads;
    spec->progress = ticker_progress(testbed->ticker);
    spec->watcher = given.watcher;
    spec->stop_descriptor = given.stop_descriptor;
    if (is_pinned)
        testbed->engine = load_create(spec, error);
    if (testbed->engine)
        testbed->host = local_host_create(scenario, &pinning, spec, testbed->arena, error);
    return testbed->host != NULL;
}

static void experiment_close(struct testbed *testbed)
{
    if (testbed->host)
        testbed->host->ops->destroy(testbed->host);
    if (testbed->engine)
        testbed->engine->ops->destroy(testbed->engine);
}

bool experiment_check(const struct scenario *scenario, struct plan *plan, struct error *error)
{
    struct testbed testbed = {.scenario = scenario};
    int never_stops = signals_open_none();
    bool is_sound = experiment_open(&testbed, scenario->experiment.seed,
                                    &(struct engine_spec){.stop_descriptor = never_stops}, error);
    *plan = testbed.plan;
    experiment_close(&testbed);
    close(never_stops);
    return is_sound;
}

void experiment_refuse(const struct scenario *scenario, struct result *result,
                       const struct error *why)
{
    struct pinning pinning = {0};
    struct error ignored;
    if (!pinning_choose(&pinning, scenario, &ignored))
        pinning.threads = 1;
    struct plan plan =
        planner_draft(scenario, &pinning, experiment_seed(scenario, result->clock_ns));
    struct result_case *record = measure_add_case(result, scenario, &plan);
    struct pilot_extras none = planner_no_extras();
    planner_give_up(&record->plan, scenario, &none);
    record->ending = signals_pending_stop() ? ENDING_INTERRUPTED : ENDING_FAILED;
    record->failure = arena_string(&result->arena, why->message);
}

void experiment_run(const struct scenario *scenario, const struct builds *builds,
                    struct result *result, int stop_descriptor, const struct observer *observer)
{
    struct testbed testbed = {.scenario = scenario,
                              .arena = &result->arena,
                              .observer = observer,
                              .ticker = ticker_start(observer),
                              .origin_ns = result->clock_ns};
    struct error error;
    bool is_open =
        experiment_open(&testbed, experiment_seed(scenario, result->clock_ns),
                        &(struct engine_spec){.stop_descriptor = stop_descriptor}, &error);
    if (is_open) {
        measure_add_case(result, scenario, &testbed.plan);
        measure_case(&testbed, builds, result);
    } else {
        experiment_refuse(scenario, result, &error);
    }
    experiment_close(&testbed);
    ticker_stop(testbed.ticker);
}

void experiment_rehearse(const struct scenario *scenario, const struct builds *builds,
                         int stop_descriptor, const struct observer *observer,
                         struct audience *audience)
{
    struct arena arena = {0};
    struct testbed testbed = {.scenario = scenario, .arena = &arena, .observer = observer};
    struct engine_spec spec = {.watcher = &audience->watcher, .stop_descriptor = stop_descriptor};
    struct error error;
    if (experiment_open(&testbed, experiment_seed(scenario, clock_now_ns()), &spec, &error))
        rehearsal_run(&testbed, &spec, builds, audience);
    else
        audience->on_end(audience, error.message, NULL);
    experiment_close(&testbed);
    arena_free(&arena);
}
