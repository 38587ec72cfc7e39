#include "compare/judge/breakdown.h"
#include "compare/judge/interval.h"
#include "tests/unit/compare/judge/bench.h"

enum {
    NAMES = 10,
    EVERY_NAME = NAMES
};

struct slowdown {
    size_t name;
    double factor;
    double queue_ns; /* added to every name */
};

/* Ten requests that take from 0.1 ms to 1 ms, each with its own noise of 10%. */
static void names_spread(struct bench *bench, struct slowdown slowdown, unsigned short seed)
{
    struct result_case *made = bench_compare(bench, healthy, healthy);
    struct arena *arena = &bench->result.arena;
    unsigned short noise[3] = {seed, 7, seed};
    for (size_t name = 1; name < NAMES; name++)
        strings_add(&made->request_names, arena, arena_format(arena, "n%zu", name));
    for (size_t i = 0; i < made->round_count * ARMS_MAX * PHASE_COUNT; i++) {
        size_t arm = i % 2;
        struct sample *sample = synthetic_at(&bench->result, i / 4, arm, (enum phase)(i / 2 % 2));
        sample->requests = arena_allocate(arena, NAMES, sizeof *sample->requests);
        for (size_t name = 0; name < NAMES; name++) {
            struct request_sample *request = &sample->requests[name];
            double time_ns = 1e5 * (double)(name + 1) * (0.9 + 0.2 * erand48(noise));
            if (arm && (slowdown.name == name || slowdown.name == EVERY_NAME))
                time_ns *= slowdown.factor;
            request->outcomes.ok = sample->counts.outcomes.ok / NAMES;
            request->latency.bins = arena_allocate(arena, 1, sizeof(struct bin));
            synthetic_record(&request->latency, (uint64_t)(time_ns + (arm ? slowdown.queue_ns : 0)),
                             request->outcomes.ok);
        }
    }
}

static const char *names_standing_out(struct bench *bench, enum dimension dimension)
{
    bench_judge(bench);
    struct breakdown breakdown;
    breakdown_make(&breakdown, bench->result.cases, &bench->judgement);
    text_free(&bench->text);
    for (size_t i = 0; i < breakdown.row_count; i++)
        if (breakdown.rows[i].dimension == dimension && breakdown.rows[i].contrast.stands_out)
            text_format(&bench->text, "%s ", breakdown.rows[i].name);
    breakdown_free(&breakdown);
    return text_string(&bench->text);
}

static void only_the_slower_request_is_named(void **state)
{
    names_spread(*state, (struct slowdown){6, 1.5, 0}, 1);
    assert_string_equal(names_standing_out(*state, DIMENSION_REQUEST), "n6 ");
    names_spread(*state, (struct slowdown){6, 3, 3e5}, 2);
    assert_string_equal(names_standing_out(*state, DIMENSION_REQUEST), "n6 ");
}

static void a_change_that_all_share_names_none(void **state)
{
    for (unsigned short seed = 0; seed < 5; seed++) {
        const struct slowdown shared[] = {{0, 1, 0}, {0, 1, 3e5}, {EVERY_NAME, 2, 0}};
        for (size_t i = 0; i < COUNT_OF(shared); i++) {
            names_spread(*state, shared[i], seed);
            assert_string_equal(names_standing_out(*state, DIMENSION_REQUEST), "");
        }
    }
}

static void a_queue_that_comes_and_goes_hides_nothing(void **state)
{
    struct bench *bench = *state;
    names_spread(bench, (struct slowdown){6, 2, 0}, 3);
    for (size_t i = 0; i < bench->result.cases->round_count; i++) {
        struct sample *sample = synthetic_at(&bench->result, i, ARM_CANDIDATE, PHASE_EQUAL_LOAD);
        for (size_t name = 0; name < NAMES; name++) {
            struct distribution *times = &sample->requests[name].latency;
            uint64_t own_ns = times->min_ns;
            *times = (struct distribution){
                .bins = arena_allocate(&bench->result.arena, 2, sizeof(struct bin))};
            synthetic_record(times, own_ns, 200);
            synthetic_record(times, own_ns + (5 + (i * 7 + name * 3) % 20) * NS_PER_MS, 800);
        }
    }
    assert_string_equal(names_standing_out(bench, DIMENSION_REQUEST), "n6 ");
}

static void fail_one_name(struct sample *sample)
{
    sample->requests[3].outcomes.errors[ERROR_STATUS] = 50;
}

static void the_failing_request_is_named(void **state)
{
    names_spread(*state, (struct slowdown){0, 1, 0}, 1);
    bench_alter(*state, ARM_CANDIDATE, PHASE_EQUAL_LOAD, fail_one_name);
    assert_string_equal(names_standing_out(*state, DIMENSION_REQUEST_ERRORS), "n3 ");
}

static void split_cpu(struct sample *sample)
{
    sample->usage.user_ns = 2e8;
    sample->usage.system_ns = sample->usage.cpu_ns - sample->usage.user_ns;
}

static void system_cpu_is_told_from_user_cpu(void **state)
{
    bench_compare(*state, healthy, costlier(healthy, 1.3));
    bench_alter(*state, ARM_BASELINE, PHASE_EQUAL_LOAD, split_cpu);
    bench_alter(*state, ARM_CANDIDATE, PHASE_EQUAL_LOAD, split_cpu);
    assert_string_equal(names_standing_out(*state, DIMENSION_CPU), "system ");
    assert_string_equal(names_standing_out(*state, DIMENSION_QUANTILE), "");
}

static void only_the_stage_whose_queue_grows_is_named(void **state)
{
    static const uint64_t latencies_ms[] = {1, 1, 1, 1, 50, 150, 250, 350, 300, 150, 1, 1};
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, healthy);
    made->plan.ramp = (struct ramp){
        {{"calm", NS_PER_S, 10, 10}, {"burst", NS_PER_S, 90, 90}, {"after", NS_PER_S, 10, 10}}, 3};
    bench_alter(bench, ARM_CANDIDATE, PHASE_EQUAL_LOAD, grow_backlog);
    struct request_sample stages[3] = {0};
    struct moment timeline[COUNT_OF(latencies_ms)];
    for (size_t i = 0; i < COUNT_OF(timeline); i++)
        timeline[i] = (struct moment){1, 0, latencies_ms[i] * NS_PER_MS, 0};
    for (size_t i = 0; i < made->round_count; i++) {
        struct sample *sample = synthetic_at(&bench->result, i, ARM_CANDIDATE, PHASE_EQUAL_LOAD);
        sample->stages = stages;
        sample->stage_count = COUNT_OF(stages);
        sample->timeline = timeline;
        sample->moment_count = COUNT_OF(timeline);
        sample->moment_ns = NS_PER_S / 4;
    }
    assert_string_equal(bench_findings(bench), "stages_not_sustained ");
    assert_contains(bench->judgement.findings[0].message, "(candidate: burst)");
}

static void a_failed_build_has_its_own_next_step(void **state)
{
    struct bench *bench = *state;
    struct round *round = result_add_round(bench_begin(bench, 2), &bench->result.arena);
    round->arms[ARM_CANDIDATE].fate = FATE_NOT_STARTED;
    round->arms[ARM_CANDIDATE].has_failed_build = true;
    assert_string_equal(bench_findings(bench), "server_not_started ");
    assert_contains(bench->judgement.next_step, "build_timeout");
}

static struct breakdown_row cpu_row(struct bench *bench, const char *name)
{
    bench_judge(bench);
    struct breakdown breakdown;
    breakdown_make(&breakdown, bench->result.cases, &bench->judgement);
    struct breakdown_row found = {0};
    for (size_t i = 0; i < breakdown.row_count; i++)
        if (breakdown.rows[i].dimension == DIMENSION_CPU &&
            strcmp(breakdown.rows[i].name, name) == 0)
            found = breakdown.rows[i];
    breakdown_free(&breakdown);
    assert_true(found.contrast.rounds > 0);
    return found;
}

/* Half as much CPU again, all of it in one mode. */
static void cpu_add(struct bench *bench, bool is_system)
{
    struct result_case *made = bench_compare(bench, healthy, costlier(healthy, 1.5));
    for (size_t i = 0; i < made->round_count * ARMS_MAX; i++) {
        struct usage *usage = &synthetic_at(&bench->result, i / 2, i % 2, PHASE_EQUAL_LOAD)->usage;
        double steady_ns = healthy.cpu_ns * made->plan.rate / 2;
        usage->user_ns = is_system ? steady_ns : usage->cpu_ns - steady_ns;
        usage->system_ns = usage->cpu_ns - usage->user_ns;
    }
}

static void only_the_usual_part_repeats_the_whole(void **state)
{
    cpu_add(*state, false);
    struct breakdown_row row = cpu_row(*state, "user");
    assert_true(row.contrast.stands_out && row.repeats_whole);
    cpu_add(*state, true);
    row = cpu_row(*state, "system");
    assert_true(row.contrast.stands_out && !row.repeats_whole);
}

static void no_interval_falls_by_more_than_everything(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, healthy);
    for (size_t i = 0; i < made->round_count * ARMS_MAX; i++) {
        struct usage *usage = &synthetic_at(&bench->result, i / 2, i % 2, PHASE_EQUAL_LOAD)->usage;
        usage->system_ns = i == 0 || i == 3 ? 1e7 : 0;
        usage->user_ns = usage->cpu_ns - usage->system_ns;
    }
    struct breakdown_row row = cpu_row(bench, "system");
    assert_true(row.contrast.low == -1 && row.contrast.high > 1);

    struct estimate wide = {.mean = {0, 2, 8}};
    struct metric_judgement judged = {.metric = METRIC_STARTUP_CPU, .is_gated = true};
    interval_judge(&wide, 0.05, (struct alphas){.regression = 0.025, .pass = 0.025}, &judged);
    assert_true(judged.low == -1 && judged.verdict == METRIC_INCONCLUSIVE);
    judged.metric = METRIC_MEMORY_GROWTH;
    interval_judge(&wide, 0.05, (struct alphas){.regression = 0.025, .pass = 0.025}, &judged);
    assert_true(judged.low < -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(only_the_slower_request_is_named),
        bench_test(a_change_that_all_share_names_none),
        bench_test(a_queue_that_comes_and_goes_hides_nothing),
        bench_test(the_failing_request_is_named),
        bench_test(system_cpu_is_told_from_user_cpu),
        bench_test(only_the_stage_whose_queue_grows_is_named),
        bench_test(only_the_usual_part_repeats_the_whole),
        bench_test(no_interval_falls_by_more_than_everything),
        bench_test(a_failed_build_has_its_own_next_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
