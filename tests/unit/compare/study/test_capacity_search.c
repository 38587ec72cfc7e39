#include "compare/study/capacity_search.h"
#include "scenarios/base/random.h"
#include "tests/unit/unit.h"

/* Meets a rate up to its capacity, which is off by up to `noise` in each trial. */
struct made_up {
    double capacity, noise;
    uint64_t seed;
    size_t stalled_trial; /* misses whatever its rate; counted from 1 */
};

static size_t search_play(struct search *search, struct made_up server)
{
    size_t trials = 0;
    while (search_next(search) > 0) {
        double rate = search_next(search);
        double draw = (double)(random_at(server.seed, trials) % 2001) / 1000 - 1;
        bool is_met = rate <= server.capacity * (1 + server.noise * draw);
        trials++;
        search_note(search, rate, is_met && trials != server.stalled_trial, trials);
        assert_false(search_is_full(search));
        assert_true(trials <= search_trials_max(search->repetitions));
    }
    return trials;
}

static void test_brackets_any_capacity_wherever_the_ceiling_is(void **state)
{
    (void)state;
    for (int step = 0; step < 200; step++) {
        double capacity = 20 * pow(1.04, step);
        struct search search = {.ceiling = 1000, .floor = 20, .repetitions = 3};
        assert_true(search_play(&search, (struct made_up){.capacity = capacity}) <= 18);
        struct bracket bracket = search_bracket(&search);
        assert_true(bracket.met->rate <= capacity && capacity < bracket.missed->rate);
        assert_true(bracket.missed->rate <= bracket.met->rate * SEARCH_PRECISION);
        assert_int_equal(bracket.met->streak, 3);
    }
}

static void test_noise_moves_the_answer_no_further_than_itself(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct search search = {.ceiling = 1000, .floor = 20, .repetitions = 3};
        search_play(&search, (struct made_up){.capacity = 700, .noise = 0.1, .seed = seed});
        const struct tried_rate *met = search_bracket(&search).met;
        assert_true(met->rate >= 630 / SEARCH_PRECISION && met->rate <= 770);
        assert_true(met->streak >= 3);
    }
}

static void test_one_stall_costs_one_step_at_most(void **state)
{
    (void)state;
    for (size_t stalled = 1; stalled < 16; stalled++) {
        struct search search = {.ceiling = 1000, .floor = 20, .repetitions = 3};
        search_play(&search, (struct made_up){.capacity = 400, .stalled_trial = stalled});
        const struct tried_rate *met = search_bracket(&search).met;
        assert_true(met->rate >= 400 / SEARCH_PRECISION / SEARCH_PRECISION && met->rate <= 400);
    }
}

static void test_a_failed_repetition_steps_down(void **state)
{
    (void)state;
    struct search search = {.ceiling = 1000, .floor = 20, .repetitions = 3};
    search_note(&search, 1000, true, 0);
    search_note(&search, 1040, false, 1);
    search_note(&search, 1040, false, 2);
    assert_near(search_next(&search), 1000, 0);
    search_note(&search, 1000, false, 3);
    assert_true(search_next(&search) > 0 && search_next(&search) < 1000);
}

static void test_gives_up_at_the_floor(void **state)
{
    (void)state;
    struct search search = {.ceiling = 1000, .floor = 20, .repetitions = 3};
    search_play(&search, (struct made_up){.capacity = 19});
    assert_null(search_bracket(&search).met);
    assert_near(search_bracket(&search).missed->rate, 20, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_brackets_any_capacity_wherever_the_ceiling_is),
        cmocka_unit_test(test_noise_moves_the_answer_no_further_than_itself),
        cmocka_unit_test(test_one_stall_costs_one_step_at_most),
        cmocka_unit_test(test_a_failed_repetition_steps_down),
        cmocka_unit_test(test_gives_up_at_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
