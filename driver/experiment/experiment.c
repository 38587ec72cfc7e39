#include "driver/experiment/experiment.h"

#include <math.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "compare/judge/verdict.h"
#include "compare/result/redact.h"
#include "driver/experiment/pilot.h"
#include "driver/experiment/round.h"
#include "driver/load/clock.h"
#include "driver/load/libraries.h"
#include "driver/server/host.h"
#include "scenarios/base/random.h"

void experiment_open_result(struct result *result, const char *command, size_t case_count)
{
    *result = (struct result){
        .command = command, .version = ABLOAD_VERSION, .method_version = METHOD_VERSION};
    struct arena *arena = &result->arena;
    char started[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&now, &parts));
    result->started = arena_string(arena, started);
    result->clock_ns = clock_now_ns();
    result->libraries = libraries_list(arena);
    result->host = host_describe(arena);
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

static struct plan experiment_draft(const struct testbed *testbed, uint64_t seed)
{
    const struct hooks *hooks = &testbed->scenario->hooks;
    struct plan plan = planner_draft(testbed->scenario, &testbed->pinning, seed);
    plan.is_profiled = hooks->commands[HOOK_BEFORE_PHASE] || hooks->commands[HOOK_AFTER_PHASE];
    return plan;
}

bool experiment_check(const struct scenario *scenario, struct plan *plan, struct error *error)
{
    struct testbed testbed = {.scenario = scenario, .stop_descriptor = eventfd(0, EFD_CLOEXEC)};
    bool is_sound = testbed_open(&testbed, error);
    if (is_sound)
        *plan = experiment_draft(&testbed, scenario->experiment.seed);
    testbed_close(&testbed);
    close(testbed.stop_descriptor);
    return is_sound;
}

static struct pairs experiment_copy_pairs(const struct pairs *pairs, struct arena *arena)
{
    struct pairs copy = {0};
    for (size_t i = 0; i < pairs->count; i++)
        pairs_add(&copy, arena, pairs->items[i].key, pairs->items[i].value);
    return copy;
}

static struct rules experiment_copy_rules(const struct rules *rules, struct arena *arena)
{
    struct rules copy = *rules;
    copy.exceptions = arena_allocate(arena, rules->exception_count, sizeof *copy.exceptions);
    for (size_t i = 0; i < rules->exception_count; i++) {
        struct exception *exception = &copy.exceptions[i];
        *exception = rules->exceptions[i];
        exception->when = experiment_copy_pairs(&exception->when, arena);
        exception->expires = arena_string(arena, exception->expires);
        exception->reason = arena_string(arena, exception->reason);
    }
    return copy;
}

/* Copies what the result keeps of the scenario. */
static void experiment_describe(struct testbed *testbed)
{
    const struct scenario *scenario = testbed->scenario;
    struct result_case *record = testbed->record;
    struct arena *arena = testbed->arena;
    record->name = arena_string(arena, scenario->name);
    record->hypothesis = arena_string(arena, scenario->hypothesis);
    record->params = experiment_copy_pairs(&scenario->params, arena);
    record->labels = experiment_copy_pairs(&scenario->labels, arena);
    record->rules = experiment_copy_rules(&scenario->rules, arena);
    record->plan = experiment_draft(testbed, experiment_seed(scenario, testbed->origin_ns));
    struct scenario resolved = *scenario;
    resolved.load.threads = testbed->pinning.threads;
    record->held_fixed = redact_held_fixed(&resolved, arena);
    record->fingerprint = result_fingerprint(&record->held_fixed, arena);
    for (size_t i = 0; i < scenario->request_count; i++)
        strings_add(&record->request_names, arena, scenario->requests[i].name);
    record->arm_count = scenario->arm_count;
    for (size_t i = 0; i < scenario->arm_count; i++) {
        const struct arm *arm = &scenario->arms[i];
        record->arms[i] = (struct identity){.name = arena_string(arena, arm->name),
                                            .url = url_public(&arm->url, arena),
                                            .start = arena_string(arena, arm->start)};
    }
}

/* An arm whose build failed did not start, which shows as it would in a pilot. */
static bool experiment_is_built(struct testbed *testbed, const struct builds *builds)
{
    for (size_t arm = 0; arm < testbed->scenario->arm_count; arm++) {
        const struct build *build = builds_find(builds, &testbed->scenario->arms[arm]);
        if (!build || !build->failure)
            continue;
        struct round *round = result_add_round(testbed->record, testbed->arena);
        round->is_pilot = true;
        round->arms[arm].fate = FATE_NOT_STARTED;
        round->arms[arm].has_failed_build = true;
        round->arms[arm].fate_detail = arena_string(testbed->arena, build->failure);
        round->arms[arm].log_tail = arena_string(testbed->arena, build->output);
        return false;
    }
    return true;
}

static bool experiment_plan(struct testbed *testbed, const struct builds *builds,
                            const struct result *result, size_t index)
{
    const struct observer *observer = testbed->observer;
    struct pilot_extras extras = {NAN, NAN, 0};
    bool goes_on = testbed_may_go_on(testbed) && experiment_is_built(testbed, builds);
    if (goes_on && planner_needs_pilot(testbed->scenario)) {
        ticker_set_activity(testbed->ticker, "pilot");
        goes_on = pilot_run(testbed, &extras);
        ticker_set_activity(testbed->ticker, NULL);
    }
    struct plan *plan = &testbed->record->plan;
    planner_finish(plan, testbed->scenario, &extras);
    if (!goes_on && plan->rate_from_pilot)
        plan->rate = NAN;
    if (goes_on && observer->on_plan)
        observer->on_plan(result, index);
    return goes_on;
}

/* The time until the planned end, or else until the next look that can pass. */
static uint64_t experiment_left_ns(const struct testbed *testbed, uint64_t round_ns)
{
    const struct result_case *record = testbed->record;
    size_t rounds = record->plan.rounds ? record->plan.rounds : LOOK_PASS_ROUNDS;
    while (!record->plan.rounds && rounds <= testbed->round_number && rounds < LOOK_LAST_ROUNDS)
        rounds *= 2;
    return elapsed(testbed->round_number, rounds) * round_ns;
}

static void experiment_run_rounds(struct testbed *testbed, const struct result *result,
                                  size_t index, const struct observer *observer, uint64_t end_ns)
{
    const struct result_case *record = testbed->record;
    ticker_set_standing(testbed->ticker, "",
                        experiment_left_ns(testbed, record->plan.round_estimate_ns));
    for (;;) {
        uint64_t start_ns = clock_now_ns();
        if (!round_run(testbed))
            return;
        struct text standing = {0};
        if (observer->on_round)
            observer->on_round(result, index, &standing);
        ticker_set_standing(testbed->ticker, text_string(&standing),
                            experiment_left_ns(testbed, clock_now_ns() - start_ns));
        text_free(&standing);
        if (verdict_is_reached(result, index))
            return;
        uint64_t now_ns = clock_now_ns();
        if (now_ns + (now_ns - start_ns) > end_ns) {
            testbed->record->ending = ENDING_MAX_TIME;
            return;
        }
    }
}

void experiment_run(const struct scenario *scenario, const struct builds *builds,
                    struct result *result, int stop_descriptor, const struct observer *observer)
{
    size_t index = result->case_count++;
    uint64_t start_ns = clock_now_ns();
    uint64_t end_ns = start_ns + scenario->experiment.max_time_ns;
    struct testbed testbed = {
        .scenario = scenario,
        .record = &result->cases[index],
        .arena = &result->arena,
        .observer = observer,
        .ticker = ticker_start(observer),
        .origin_ns = result->clock_ns,
        .stop_descriptor = stop_descriptor,
        /* A lone arm gets the duration that was asked for, however long. */
        .deadline_ns = scenario->arm_count > 1 ? end_ns : NEVER,
    };
    for (size_t i = 0; i < scenario->labels.count; i++) {
        struct pair label = scenario->labels.items[i];
        if (!pairs_find(&result->labels, label.key))
            pairs_add(&result->labels, &result->arena, label.key, label.value);
    }
    struct error error;
    if (!testbed_open(&testbed, &error))
        testbed_fail(&testbed, &error);
    experiment_describe(&testbed);
    if (experiment_plan(&testbed, builds, result, index))
        experiment_run_rounds(&testbed, result, index, observer, end_ns);
    if (testbed.record->ending == ENDING_NONE)
        testbed.record->ending = ENDING_DECIDED;
    testbed_close(&testbed);
    ticker_stop(testbed.ticker);
    testbed.record->elapsed_ns = clock_now_ns() - start_ns;
}
