#include "tests/unit/unit.h"

#include "driver/experiment/planner.h"
#include "scenarios/base/units.h"

static struct scenario scenario_of_two(void)
{
    return (struct scenario){
        .arms = {{.start = "a"}, {.start = "b"}},
        .arm_count = 2,
        .load = {.connections = 64, .duration_ns = TIME_AUTO, .warmup_ns = TIME_AUTO},
        .experiment = {.slice_ns = TIME_AUTO, .max_time_ns = 600 * NS_PER_S},
    };
}

/* The baseline has this throughput on 64 connections, and the candidate twice as much. */
static struct plan plan_for(const struct scenario *scenario, double throughput, double warmup_ns,
                            double resolution_ns)
{
    struct plan plan = planner_draft(scenario, &(struct pinning){.threads = 1}, 1);
    plan.had_pilot = true;
    plan.pilot[0] = (struct pilot_arm){throughput, 64e9 / throughput, 0, 0, 1, false};
    plan.pilot[1] = (struct pilot_arm){throughput * 2, 32e9 / throughput, warmup_ns, 0, 1, false};
    struct pilot_extras extras = planner_no_extras();
    extras.paced_latency_ns = 1e5;
    extras.resolution_ns = resolution_ns;
    planner_finish(&plan, scenario, &extras);
    return plan;
}

static void the_slower_arm_sets_rate_and_slice_and_the_colder_the_warm_up(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct plan plan = plan_for(&scenario, 20000, 2e9, 1000);
    assert_near(plan.rate, 10000, 0);
    assert_int_equal(plan.warmup_ns, 2500 * NS_PER_MS);
    assert_int_equal(plan.phases[PHASE_SATURATION].slice_ns, 20 * NS_PER_MS);
    plan = plan_for(&scenario, 320, 0, 1000);
    assert_int_equal(plan.phases[PHASE_SATURATION].slice_ns, 800 * NS_PER_MS);
}

static void a_case_that_never_ran_has_no_rate_but_the_users(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct pilot_extras none = planner_no_extras();
    struct plan plan = planner_draft(&scenario, &(struct pinning){.threads = 1}, 1);
    planner_give_up(&plan, &scenario, &none);
    assert_true(isnan(plan.rate));
    assert_true(plan.warmup_ns != TIME_AUTO);
    scenario.load.rate_mode = RATE_FIXED;
    scenario.load.rate = 250;
    plan = planner_draft(&scenario, &(struct pinning){.threads = 1}, 1);
    planner_give_up(&plan, &scenario, &none);
    assert_near(plan.rate, 250, 0);
}

static void a_phase_is_long_enough_for_its_figures(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct plan plan = plan_for(&scenario, 100, 0, 1000);
    assert_true((double)plan.phases[PHASE_EQUAL_LOAD].duration_ns / 1e9 * plan.rate >= 200);
    plan = plan_for(&scenario, 20000, 0, 1e7);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 2 * NS_PER_S);
    scenario.rules.gates[METRIC_LATENCY_P999] = (struct gate){GATE_USER, 0.1};
    plan = plan_for(&scenario, 20000, 0, 1000);
    assert_in_range(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 10 * NS_PER_S, 11 * NS_PER_S);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].slice_ns, NS_PER_S);
}

static void a_coarse_meter_gets_only_the_time_that_there_is(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct plan plan = plan_for(&scenario, 20000, 0, 1e7);
    assert_int_equal(plan.phases[PHASE_SATURATION].duration_ns, NS_PER_S);
    plan = plan_for(&scenario, 20000, 0, 1e8);
    assert_in_range(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 5 * NS_PER_S, 20 * NS_PER_S);
    assert_true(16 * plan.round_estimate_ns < plan.max_time_ns);
    plan = plan_for(&scenario, 20000, 0, 1e9);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 120 * NS_PER_MS);
    scenario.experiment.max_time_ns = 4 * 3600 * NS_PER_S;
    plan = plan_for(&scenario, 20000, 0, 1e9);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 200 * NS_PER_S);
}

static void what_the_scenario_says_stands(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    scenario.load = (struct load_settings){.rate_mode = RATE_FIXED, .rate = 7, .duration_ns = 5};
    scenario.experiment.slice_ns = 0;
    struct plan plan = plan_for(&scenario, 20000, 2e9, 1e7);
    assert_false(plan.phases[PHASE_SATURATION].is_run);
    assert_near(plan.rate, 7, 0);
    assert_int_equal(plan.warmup_ns + plan.phases[PHASE_EQUAL_LOAD].slice_ns, 0);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 5);
}

static struct plan plan_after(const struct scenario *scenario, struct pilot_extras extras)
{
    struct plan plan = planner_draft(scenario, &(struct pinning){.threads = 1}, 1);
    plan.pilot[0] = plan.pilot[1] = (struct pilot_arm){20000, 3.2e6, 0, 0, 1, false};
    planner_finish(&plan, scenario, &extras);
    return plan;
}

static void noise_lengthens_only_the_phase_that_it_blurs(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    scenario.rules.gates[METRIC_THROUGHPUT] = (struct gate){GATE_USER, 0.02};
    scenario.rules.gates[METRIC_CPU_PER_REQUEST] = (struct gate){GATE_USER, 0.02};
    struct pilot_extras extras = planner_no_extras();
    /* A second of this spreads by 2.5%. */
    extras.latency = (struct ratio){0, 0.025 * 0.025 * 0.99e9};
    extras.cpu = (struct ratio){0, 1000};
    struct plan plan = plan_after(&scenario, extras);
    assert_int_equal(plan.phases[PHASE_SATURATION].duration_ns, NS_PER_S);
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 128 * NS_PER_MS);
    extras.latency.level = 0.4;
    assert_int_equal(plan_after(&scenario, extras).phases[PHASE_SATURATION].duration_ns,
                     120 * NS_PER_MS);
    scenario.rules.gates[METRIC_CPU_PER_REQUEST].margin = 0.005;
    assert_int_equal(plan_after(&scenario, extras).phases[PHASE_EQUAL_LOAD].duration_ns,
                     320 * NS_PER_MS);
    extras.latency = (struct ratio){0, 1e9};
    assert_true(64 * plan_after(&scenario, extras).round_estimate_ns < plan.max_time_ns);
}

static void a_rare_request_with_a_gate_gets_enough_samples(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct request requests[] = {{.weight = 99}, {.weight = 1}};
    struct metric_rule rule = {METRIC_LATENCY_P50, 2, {GATE_USER, 0.1}, {0}, NULL};
    scenario.requests = requests;
    scenario.request_count = 2;
    scenario.rules = (struct rules){.named = &rule, .named_count = 1};
    struct plan plan = plan_for(&scenario, 20000, 0, 1000);
    assert_near((double)plan.phases[PHASE_EQUAL_LOAD].duration_ns / 1e9 * plan.rate / 100, 200, 2);
    rule.metric = METRIC_LATENCY_P999;
    plan = plan_for(&scenario, 20000, 0, 1000);
    assert_true(16 * plan.round_estimate_ns < plan.max_time_ns);
}

static void dear_starts_get_longer_phases_and_may_pass_sooner(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct pilot_extras extras = planner_no_extras();
    assert_int_equal(plan_after(&scenario, extras).pass_rounds, 16);
    extras.startup_ns = 23 * NS_PER_S;
    struct plan plan = plan_after(&scenario, extras);
    assert_near((double)plan.phases[PHASE_SATURATION].duration_ns, 23e9 / 12, 30e6);
    assert_int_equal(plan.pass_rounds, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slower_arm_sets_rate_and_slice_and_the_colder_the_warm_up),
        cmocka_unit_test(a_case_that_never_ran_has_no_rate_but_the_users),
        cmocka_unit_test(a_phase_is_long_enough_for_its_figures),
        cmocka_unit_test(a_coarse_meter_gets_only_the_time_that_there_is),
        cmocka_unit_test(what_the_scenario_says_stands),
        cmocka_unit_test(noise_lengthens_only_the_phase_that_it_blurs),
        cmocka_unit_test(a_rare_request_with_a_gate_gets_enough_samples),
        cmocka_unit_test(dear_starts_get_longer_phases_and_may_pass_sooner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
