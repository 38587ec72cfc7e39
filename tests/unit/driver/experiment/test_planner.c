#include "tests/unit/unit.h"

#include "driver/experiment/planner.h"
#include "driver/experiment/steady.h"
#include "scenarios/base/random.h"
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
    planner_finish(&plan, scenario, &(struct pilot_extras){1e5, resolution_ns, 0});
    return plan;
}

static void the_slower_arm_sets_rate_and_slice_and_the_colder_the_warm_up(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct plan plan = plan_for(&scenario, 20000, 2e9, 1000);
    assert_near(plan.rate, 10000, 0);
    assert_int_equal(plan.warmup_ns, 3 * NS_PER_S);
    assert_int_equal(plan.phases[PHASE_SATURATION].slice_ns, 20 * NS_PER_MS);
    plan = plan_for(&scenario, 320, 0, 1000);
    assert_int_equal(plan.phases[PHASE_SATURATION].slice_ns, 800 * NS_PER_MS);
}

static void a_case_that_never_ran_has_no_rate_but_the_users(void **state)
{
    (void)state;
    struct scenario scenario = scenario_of_two();
    struct plan plan = planner_draft(&scenario, &(struct pinning){.threads = 1}, 1);
    planner_give_up(&plan, &scenario, &(struct pilot_extras){NAN, NAN, 0});
    assert_true(isnan(plan.rate));
    assert_true(plan.warmup_ns != TIME_AUTO);
    scenario.load.rate_mode = RATE_FIXED;
    scenario.load.rate = 250;
    plan = planner_draft(&scenario, &(struct pinning){.threads = 1}, 1);
    planner_give_up(&plan, &scenario, &(struct pilot_extras){NAN, NAN, 0});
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
    assert_int_equal(plan.phases[PHASE_EQUAL_LOAD].duration_ns, 160 * NS_PER_MS);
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

/* Watches a server whose latency falls from `factor` times its last level, linearly over
 * `cold_s`, with one slice in five slowed by noise. Returns the warm-up that was found. */
static double warmup_found_s(double factor, double cold_s, uint64_t seed)
{
    struct curve curve = {0};
    do {
        double time_s = (double)curve.count * 0.025;
        double latency = 1 + (factor - 1) * fmax(0, 1 - time_s / cold_s);
        double draw = random_fraction(random_at(seed, curve.count));
        curve_add(&curve, 25 * NS_PER_MS, latency * (draw < 0.2 ? 1 + draw * 5 : 1));
    } while (!curve_is_steady(&curve));
    double found_s = (double)curve_warmup_ns(&curve) / 1e9;
    curve_free(&curve);
    return found_s;
}

static void a_warm_up_is_found_through_noise(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        assert_near(warmup_found_s(1, 1, seed), 0, 0.11);
        assert_near(warmup_found_s(4, 3, seed), 3, 0.3);
        assert_near(warmup_found_s(7, 10, seed), 10, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slower_arm_sets_rate_and_slice_and_the_colder_the_warm_up),
        cmocka_unit_test(a_case_that_never_ran_has_no_rate_but_the_users),
        cmocka_unit_test(a_phase_is_long_enough_for_its_figures),
        cmocka_unit_test(a_coarse_meter_gets_only_the_time_that_there_is),
        cmocka_unit_test(what_the_scenario_says_stands),
        cmocka_unit_test(a_warm_up_is_found_through_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
