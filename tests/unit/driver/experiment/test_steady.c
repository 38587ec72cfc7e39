/* Warm-up curves of the shapes that real runtimes have, on a machine whose speed comes and goes. */
#include "tests/unit/unit.h"

#include "driver/experiment/steady.h"
#include "scenarios/base/random.h"
#include "scenarios/base/units.h"

#define STEP_NS (25 * NS_PER_MS)

struct runtime {
    double factor; /* of its cost, until `plateau_s`; it then falls to 1 by `warm_s` */
    double plateau_s, warm_s;
    bool compiles; /* at rest, until it is warm */
};

static double runtime_cost(struct runtime runtime, double age_s)
{
    double left = (runtime.warm_s - age_s) / (runtime.warm_s - runtime.plateau_s);
    return 1 + (runtime.factor - 1) * fmin(fmax(left, 0), 1);
}

/* One slice in ten is slowed by a pause, and every second has a speed of its own. */
static struct curve_reading watch(struct runtime baseline, struct runtime candidate, double watch_s,
                                  uint64_t seed)
{
    struct curve curve = {0};
    while ((double)(curve.count * STEP_NS) < watch_s * 1e9) {
        struct curve_point point = {.age_ns = (curve.count + 1) * STEP_NS};
        double age_s = (double)point.age_ns / 1e9;
        double machine = 1 + 0.15 * random_fraction(random_at(seed + 1000, (uint64_t)age_s));
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            double draw = random_fraction(random_at(seed, 2 * curve.count + arm));
            point.cpu_ns[arm] = point.latency_ns[arm] =
                runtime_cost(arm ? candidate : baseline, age_s) * machine *
                (draw < 0.1 ? 1 + draw * 5 : 1 + draw / 50);
        }
        point.rest_cores = baseline.compiles && age_s < baseline.warm_s ? 0.4 : 0;
        curve_add(&curve, point);
    }
    struct curve_reading reading = curve_read(&curve);
    curve_free(&curve);
    return reading;
}

static const struct runtime compiled = {1, 0, 1, false};
static const struct runtime script = {3, 1.5, 2.2, false};
static const struct runtime jit = {4, 6, 7, true};

static void the_warm_up_is_much_the_same_from_run_to_run(void **state)
{
    (void)state;
    size_t steady = 0;
    for (uint64_t seed = 0; seed < 50; seed++) {
        assert_near(watch(compiled, compiled, 0.5, seed).warmup_ns[0], 0, 0.11e9);
        struct curve_reading reading = watch(script, script, 5, seed);
        steady += reading.is_steady;
        assert_near(reading.warmup_ns[0], 2.2e9, 0.4e9);
        assert_int_equal(reading.age_change.until_ns, 0);
        assert_near(watch(jit, jit, 15, seed).warmup_ns[1], 7e9, 1e9);
    }
    /* A machine that speeds up twice in a row looks like a warm-up, and is watched for longer. */
    assert_in_range(steady, 42, 50);
}

static void a_plateau_is_told_by_the_compiler_at_work(void **state)
{
    (void)state;
    assert_true(watch(jit, jit, 5, 1).works_at_rest);
    struct curve_reading reading = watch(jit, jit, 15, 1);
    assert_false(reading.works_at_rest);
    assert_near(reading.rest_cores, 0.4, 0.04);
}

static void a_cost_that_still_falls_is_not_steady(void **state)
{
    (void)state;
    struct runtime slow = {3, 0, 6, false};
    for (uint64_t seed = 0; seed < 50; seed++)
        assert_false(watch(slow, slow, 4, seed).is_steady);
}

static void a_difference_that_passes_is_timed(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        assert_true(watch(compiled, script, 1, seed).arms_differ);
        struct age_change change = watch(compiled, script, 6, seed).age_change;
        assert_near((double)change.until_ns, 2.3e9, 0.5e9);
        assert_int_equal(change.metric, METRIC_THROUGHPUT);
        assert_near(change.young, -2.0 / 3, 0.08);
        assert_near(change.steady, 0, 0.02);
        struct runtime slower = {7, 1.5, 2.2, false}, later = {4, 7, 8, true};
        assert_near(watch(script, slower, 6, seed).age_change.young, 3.0 / 7 - 1, 0.08);
        assert_int_equal(watch(jit, later, 18, seed).age_change.until_ns, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_warm_up_is_much_the_same_from_run_to_run),
        cmocka_unit_test(a_plateau_is_told_by_the_compiler_at_work),
        cmocka_unit_test(a_cost_that_still_falls_is_not_steady),
        cmocka_unit_test(a_difference_that_passes_is_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
