#include "driver/meter/counter_step.h"
#include "scenarios/base/units.h"
#include "tests/unit/unit.h"

/* Samples, every 10 ms for at most 6 s, a server that rests for a second and then uses `cores` in
 * every other slice of 25 ms. */
static double step_learnt_ns(double cores, double unit_ns, uint64_t refresh_ms)
{
    struct counter_step step = {0};
    struct counter_samples samples = {0};
    double spent_ns = 123456789, published_ns = spent_ns;
    for (uint64_t ms = 1; ms <= 6000 && !counter_step_is_known(&step); ms++) {
        if (ms > 1000 && ms / 25 % 2 == 0)
            spent_ns += cores * 1e6;
        if (ms % refresh_ms == 0)
            published_ns = spent_ns;
        if (ms % 10 == 0)
            counter_step_note_sample(&step, &samples, floor(published_ns / unit_ns) * unit_ns,
                                     ms * NS_PER_MS);
    }
    return counter_step_ns(&step, 1);
}

static void a_counter_that_keeps_up_has_the_step_of_proc(void **state)
{
    (void)state;
    for (int power = -4; power <= 4; power++) {
        assert_near(step_learnt_ns(0.93 * pow(2, power), 1e7, 1), 1e7, 0);
        assert_near(step_learnt_ns(0.93 * pow(2, power), 1e3, 1), 1e7, 0);
    }
}

static void a_rounded_counter_has_its_unit(void **state)
{
    (void)state;
    assert_near(step_learnt_ns(1, 1e9, 1), 1e9, 0);
    assert_near(step_learnt_ns(0.01, 1e9, 1), 1e9, 0);
    assert_near(step_learnt_ns(1, 25e7, 1), 25e7, 0);
    assert_near(step_learnt_ns(1, 3e8, 1), 3e8, 0);
}

static void a_refreshed_counter_has_what_is_spent_in_a_period(void **state)
{
    (void)state;
    assert_near(step_learnt_ns(1, 1e3, 100), 5e7, 1e6);
    assert_near(step_learnt_ns(1, 1e7, 1000), 5e8, 1e7);
    assert_near(step_learnt_ns(4, 1e3, 2000), 4e9, 1e7);
}

static void a_counter_that_was_never_seen_to_move_moves_in_one_step(void **state)
{
    (void)state;
    struct counter_step step = {0};
    struct counter_samples samples = {0};
    for (uint64_t ms = 10; ms < 1000; ms += 10)
        counter_step_note_sample(&step, &samples, 1234567e3, ms * NS_PER_MS);
    counter_step_note_reading(&step, 8234567e3, 7e9);
    assert_near(counter_step_ns(&step, 1), 7e9, 0);
}

static void each_series_is_rounded_apart(void **state)
{
    (void)state;
    struct counter_step step = {0};
    counter_step_note_reading(&step, 12e9, 0);
    assert_near(counter_step_ns(&step, 4), 4e9, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_that_keeps_up_has_the_step_of_proc),
        cmocka_unit_test(a_rounded_counter_has_its_unit),
        cmocka_unit_test(a_refreshed_counter_has_what_is_spent_in_a_period),
        cmocka_unit_test(a_counter_that_was_never_seen_to_move_moves_in_one_step),
        cmocka_unit_test(each_series_is_rounded_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
