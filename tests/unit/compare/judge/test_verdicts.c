#include "compare/judge/look.h"
#include "tests/unit/compare/judge/bench.h"

static size_t rounds_until_reached(struct bench *bench, struct behaviour candidate, double noise)
{
    size_t rounds = 0;
    do {
        double factor = exp(rounds++ % 2 ? -noise : noise);
        synthetic_round(&bench->result, healthy, costlier(candidate, factor));
    } while (!verdict_is_reached(&bench->result, 0));
    bench->result.cases->ending = ENDING_DECIDED;
    return rounds;
}

static void every_round_from_the_third_is_a_look(void **state)
{
    struct result_case *made = bench_begin(*state, 2);
    for (size_t rounds = 1; rounds <= ROUNDS_MAX; rounds++) {
        struct look look = look_after(made, rounds);
        assert_int_equal(look.is_due, rounds >= 3);
        assert_int_equal(look.may_pass, rounds >= 16);
        assert_near(look.weight, 0.1, 0);
    }
}

static void a_pass_before_the_sixteenth_round_needs_half_the_margin(void **state)
{
    struct bench *bench = *state;
    bench_begin(bench, 2)->plan.pass_rounds = 8;
    assert_int_equal(rounds_until_reached(bench, healthy, 0.005), 8);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    bench_begin(bench, 2)->plan.pass_rounds = 8;
    assert_int_equal(rounds_until_reached(bench, costlier(healthy, 1.03), 0.005), 16);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
}

static void the_margin_that_an_open_gate_names_is_the_least_that_passes(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_begin(bench, 2);
    made->rules.gates[METRIC_THROUGHPUT].origin = GATE_OFF;
    rounds_until_reached(bench, costlier(healthy, 1.03), 0.1);
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    assert_contains(bench->judgement.next_step, "CPU per request is no more than 6.6% worse");
    made->rules.gates[METRIC_CPU_PER_REQUEST].margin = 0.066;
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    made->rules.gates[METRIC_CPU_PER_REQUEST].margin = 0.064;
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
}

static void stored_looks_spend_their_weights(void **state)
{
    struct result_case *made = bench_begin(*state, 2);
    made->plan.method = METHOD_FOUR_LOOKS;
    assert_near(look_after(made, 8).weight, 0.1, 1e-12);
    assert_near(look_after(made, 16).weight, 0.2, 1e-12);
    assert_near(look_after(made, 32).weight, 0.3, 1e-12);
    assert_near(look_after(made, 64).weight, 0.4, 1e-12);
    assert_false(look_after(made, 20).is_due);
    made->ending = ENDING_MAX_TIME;
    assert_near(look_after(made, 5).weight, 1, 1e-12);
    assert_near(look_after(made, 20).weight, 0.7, 1e-12);
    made->plan.rounds = 40;
    assert_near(look_after(made, 40).weight, 1, 0);
}

static void it_stops_at_the_first_look_that_decides(void **state)
{
    struct bench *bench = *state;
    bench_begin(bench, 2);
    assert_int_equal(rounds_until_reached(bench, healthy, 0.005), 16);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    assert_string_equal(bench->judgement.headline,
                        "same throughput, same CPU per request, no errors");

    bench_begin(bench, 2);
    assert_int_equal(rounds_until_reached(bench, costlier(healthy, 1.12), 0.001), 3);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    assert_string_equal(bench->judgement.headline,
                        "11% less throughput, 12% more CPU per request, no errors");

    bench_begin(bench, 2);
    assert_int_equal(rounds_until_reached(bench, costlier(healthy, 1.03), 0.1), 64);
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    assert_in_range(bench->judgement.metrics[METRIC_CPU_PER_REQUEST].rounds_needed, 250, 1000);

    struct behaviour dearer = costlier(healthy, 1.06);
    dearer.cpu_ns *= 2;
    bench_begin(bench, 2)->plan.round_estimate_ns = NS_PER_S;
    assert_int_equal(rounds_until_reached(bench, dearer, 0.02), 8);
    bench_begin(bench, 2)->plan.round_estimate_ns = 20 * NS_PER_S;
    assert_int_equal(rounds_until_reached(bench, dearer, 0.02), 3);

    bench_begin(bench, 2)->plan.rounds = 10;
    assert_int_equal(rounds_until_reached(bench, costlier(healthy, 1.5), 0.005), 10);
    bench_begin(bench, 2)->plan.rounds = 4;
    assert_int_equal(rounds_until_reached(bench, healthy, 0.005), 4);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    bench_begin(bench, 2)->plan.rounds = 2;
    assert_int_equal(rounds_until_reached(bench, costlier(healthy, 1.5), 0.005), 2);
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
}

static void real_changes_are_named(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, costlier(healthy, 1.02));
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    assert_contains(bench->judgement.headline, "2.0% more CPU per request (within margin)");
    struct behaviour mixed = healthy;
    mixed.replies_per_second *= 1.2;
    mixed.cpu_ns *= 1.2;
    bench_compare(bench, healthy, mixed);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    assert_int_equal(bench->judgement.metrics[METRIC_THROUGHPUT].verdict, METRIC_IMPROVEMENT);
    assert_contains(bench->judgement.headline, "20% more CPU per request, 20% more throughput");
}

static void an_interruption_never_passes(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, healthy);
    synthetic_round(&bench->result, healthy, costlier(healthy, 1.02));
    made->rounds[16].is_complete = false;
    made->ending = ENDING_MAX_TIME;
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    made->ending = ENDING_INTERRUPTED;
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    assert_near(bench->judgement.metrics[METRIC_CPU_PER_REQUEST].change, 0, 1e-9);
    assert_int_equal(bench->judgement.arms[0].counts.outcomes.ok, 17 * 30000);
    made->rounds[0].is_pilot = true;
    bench_judge(bench);
    assert_int_equal(bench->judgement.arms[0].counts.outcomes.ok, 16 * 30000);
}

static void a_failing_candidate_is_neither_faster_nor_slower(void **state)
{
    struct bench *bench = *state;
    struct behaviour failing = {400000, 20000, 50000, {0.92, 0.92}, 0};
    bench_compare(bench, healthy, failing);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    const struct metric_judgement *metrics = bench->judgement.metrics;
    assert_int_equal(metrics[METRIC_ERROR_RATE].verdict, METRIC_REGRESSION);
    assert_int_equal(metrics[METRIC_THROUGHPUT].verdict, METRIC_NOT_MEASURED);
    assert_near(metrics[METRIC_THROUGHPUT].arms[1].value, 32000, 1);
    assert_int_equal(metrics[METRIC_CPU_PER_REQUEST].verdict, METRIC_NOT_MEASURED);
    assert_int_equal(metrics[METRIC_LATENCY_P50].verdict, METRIC_NOT_MEASURED);
    assert_string_equal(bench->judgement.headline,
                        "fails 92% of requests; not measured: throughput, CPU per request");

    failing.refused[0] = failing.refused[1] = 1;
    bench_begin(bench, 2);
    assert_int_equal(rounds_until_reached(bench, failing, 0), 3);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    assert_int_equal(bench->judgement.metrics[METRIC_ERROR_RATE].verdict, METRIC_REGRESSION);

    bench_begin(bench, 2);
    synthetic_round(&bench->result, failing, healthy);
    assert_true(verdict_is_reached(&bench->result, 0));
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
}

static void a_clean_phase_does_not_dilute_errors(void **state)
{
    struct bench *bench = *state;
    struct behaviour fast = {1000000, 1000, 50000, {0, 0}, 0};
    struct behaviour flawed = fast;
    flawed.refused[PHASE_EQUAL_LOAD] = 0.01;
    bench_compare(bench, fast, flawed);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    assert_true(bench->judgement.arms[1].error_rate < 0.001);
    assert_contains(bench->judgement.headline, "fails 1.0% of requests at equal load");
}

static void no_errors_prove_little_in_few_requests(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, healthy);
    bench_judge(bench);
    assert_near(bench->judgement.metrics[METRIC_ERROR_RATE].high, log(1 / 0.005) / 480000, 1e-9);

    struct behaviour slow = {50, 2e7, 2 * NS_PER_MS, {0, 0}, 0};
    struct result_case *made = bench_begin(bench, 2);
    made->plan.rate = 25;
    synthetic_rounds(&bench->result, 16, slow, slow, 0);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    assert_int_equal(bench->judgement.metrics[METRIC_ERROR_RATE].verdict, METRIC_NOT_MEASURED);
    made->rules.gates[METRIC_ERROR_RATE].origin = GATE_USER;
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
}

static void a_fixed_rate_says_nothing_of_throughput(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_begin(bench, 2);
    made->plan.phases[PHASE_SATURATION].is_run = false;
    assert_int_equal(rounds_until_reached(bench, healthy, 0.005), 16);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    assert_contains(bench->judgement.metrics[METRIC_THROUGHPUT].reason, "fixed rate");
    made->rules.gates[METRIC_THROUGHPUT].origin = GATE_USER;
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
}

static void timeouts_never_pass(void **state)
{
    struct bench *bench = *state;
    struct behaviour late = healthy;
    late.timed_out = 0.1;
    struct result_case *made = bench_compare(bench, late, late);
    made->rules.gates[METRIC_LATENCY_P90] = (struct gate){GATE_USER, 0.1};
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    made->rules.gates[METRIC_LATENCY_P95] = (struct gate){GATE_USER, 0.1};
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
    made->rules.limits[METRIC_LATENCY_P99] = (struct limit){.has_max = true, .max = 5e9};
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
}

static void coarsen_meter(struct sample *sample)
{
    sample->usage.resolution_ns = sample->usage.cpu_ns * 0.04;
}

static void keep_memory(struct sample *sample)
{
    sample->usage.memory_bytes = -4096;
}

static void leak_memory(struct sample *sample)
{
    sample->usage.memory_bytes = 5e7;
}

static void coarse_and_negative_figures_are_judged_with_care(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, healthy);
    made->rules.gates[METRIC_MEMORY_GROWTH] = (struct gate){GATE_USER, 0.1};
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        bench_alter(bench, arm, PHASE_EQUAL_LOAD, keep_memory);
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        bench_alter(bench, arm, PHASE_EQUAL_LOAD, coarsen_meter);
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    assert_near(bench->judgement.metrics[METRIC_CPU_PER_REQUEST].high, expm1(0.08), 1e-4);
    bench_alter(bench, ARM_CANDIDATE, PHASE_EQUAL_LOAD, leak_memory);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
}

static void falling_behind_a_little_more_often_is_no_regression(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, healthy);
    size_t half = bench->result.cases->round_count / 2;
    for (size_t i = 0; i < half; i++)
        grow_backlog(synthetic_at(&bench->result, i, ARM_BASELINE, PHASE_EQUAL_LOAD));
    for (size_t i = 0; i <= half; i++)
        grow_backlog(synthetic_at(&bench->result, i, ARM_CANDIDATE, PHASE_EQUAL_LOAD));
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    bench->result.cases->rules.limits[METRIC_THROUGHPUT] =
        (struct limit){.has_min = true, .min = 1e9};
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
}

static void failures_keep_their_order(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, healthy);
    synthetic_at(&bench->result, 3, 0, PHASE_EQUAL_LOAD)->counts.outcomes.unsent[FAULT_PORTS] = 1;
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    bench_alter(bench, ARM_CANDIDATE, PHASE_EQUAL_LOAD, grow_backlog);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    bench_alter(bench, ARM_BASELINE, PHASE_EQUAL_LOAD, grow_backlog);
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);

    struct result_case *made = bench_begin(bench, 2);
    struct round *pilot = result_add_round(made, &bench->result.arena);
    pilot->is_pilot = true;
    pilot->arms[ARM_CANDIDATE].fate = FATE_NOT_STARTED;
    assert_true(verdict_is_reached(&bench->result, 0));
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    pilot->arms[ARM_BASELINE].fate = FATE_CRASHED;
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
}

static void a_run_is_judged_by_its_limits(void **state)
{
    struct bench *bench = *state;
    struct behaviour flawed = healthy;
    flawed.refused[PHASE_SATURATION] = 0.5;
    struct result_case *made = bench_begin(bench, 1);
    synthetic_round(&bench->result, flawed, flawed);
    assert_true(verdict_is_reached(&bench->result, 0));
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    assert_near(bench->judgement.arms[0].throughput, 10000, 0);
    made->rounds[0].is_complete = false;
    made->ending = ENDING_INTERRUPTED;
    assert_int_equal(bench_judge(bench), VERDICT_INCONCLUSIVE);
    assert_near(bench->judgement.arms[0].cpu_per_request_ns, 50000, 0);
    made->rules.limits[METRIC_MEMORY_PEAK] = (struct limit){.has_max = true, .max = 1e9};
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
    made->rules.limits[METRIC_THROUGHPUT] = (struct limit){.has_min = true, .min = 15000};
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
    bench_alter(bench, 0, PHASE_SATURATION, saturate_driver);
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);

    flawed.refused[PHASE_SATURATION] = 1;
    bench_begin(bench, 1);
    synthetic_round(&bench->result, flawed, flawed);
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(every_round_from_the_third_is_a_look),
        bench_test(a_pass_before_the_sixteenth_round_needs_half_the_margin),
        bench_test(the_margin_that_an_open_gate_names_is_the_least_that_passes),
        bench_test(stored_looks_spend_their_weights),
        bench_test(it_stops_at_the_first_look_that_decides),
        bench_test(real_changes_are_named),
        bench_test(an_interruption_never_passes),
        bench_test(a_failing_candidate_is_neither_faster_nor_slower),
        bench_test(a_clean_phase_does_not_dilute_errors),
        bench_test(no_errors_prove_little_in_few_requests),
        bench_test(a_fixed_rate_says_nothing_of_throughput),
        bench_test(timeouts_never_pass),
        bench_test(coarse_and_negative_figures_are_judged_with_care),
        bench_test(falling_behind_a_little_more_often_is_no_regression),
        bench_test(failures_keep_their_order),
        bench_test(a_run_is_judged_by_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
