#include <math.h>
#include <string.h>

#include "compare/judge/functions.h"
#include "scenarios/base/random.h"
#include "tests/unit/unit.h"

enum {
    ROUNDS = 16,
    FUNCTIONS = 40,
    SAMPLES = 2500 /* of an arm in a round */
};

/* Samples fall on like functions by chance, and each start has a speed of its own. The candidate
 * serves twice the requests, and `gain` is the part of all CPU that its function f7 adds. */
static struct function_changes sample(uint64_t seed, double gain, struct arena *arena)
{
    struct profile_round rounds[ROUNDS];
    struct profile profile = {.rounds = rounds, .round_count = ROUNDS};
    struct stack_counts counts = {.profile = &profile};
    uint64_t draws = 0;
    for (size_t i = 0; i < ROUNDS * ARMS_MAX; i++) {
        size_t arm = i % ARMS_MAX, round = i / ARMS_MAX;
        rounds[round] = (struct profile_round){200000, {5000, 10000}};
        uint32_t samples[FUNCTIONS] = {[7] = (uint32_t)(gain * SAMPLES * 2 * (double)arm)};
        for (size_t left = (SAMPLES - 100 + random_at(seed, draws++) % 200) * (1 + arm); left > 0;
             left--)
            samples[random_at(seed, draws++) % FUNCTIONS]++;
        for (size_t k = 0; k < FUNCTIONS; k++)
            stack_counts_add(&counts, arm, round, arena_format(arena, "main;f%zu", k), samples[k]);
    }
    stack_counts_finish(&counts, arena);
    return functions_compare(&profile, arena);
}

static void test_the_function_that_gained_is_first_and_stands_out(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct function_changes changes = sample(1, 0.05, &arena);
    assert_string_equal(changes.items->name, "f7");
    assert_ptr_equal(functions_dearest(&changes), changes.items);
    assert_true(changes.items->low_ns < 5000 && 5000 < changes.items->high_ns);
    assert_true(fabs(changes.total_ns[ARM_BASELINE] - 100000) < 2000);
    assert_int_equal(changes.tested, FUNCTIONS);
    arena_free(&arena);
}

static void test_among_many_unchanged_functions_one_rarely_stands_out(void **state)
{
    (void)state;
    size_t alarms = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct arena arena = {0};
        struct function_changes changes = sample(seed, 0, &arena);
        for (size_t i = 0; i < changes.count; i++)
            alarms += changes.items[i].stands_out;
        arena_free(&arena);
    }
    assert_in_range(alarms, 0, 2);
}

static void test_what_a_profile_lacks_is_said(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct profile profile = {
        .hides_kernel = true, .rounds = &(struct profile_round){1, {1, 1}}, .round_count = 1};
    struct stack_counts counts = {.profile = &profile};
    stack_counts_add(&counts, ARM_CANDIDATE, 0, UNNAMED_JIT, 9);
    stack_counts_finish(&counts, &arena);
    struct function_changes changes = functions_compare(&profile, &arena);
    assert_int_equal(changes.finding_count, 2);
    assert_string_equal(changes.findings[0].code, "kernel_hidden");
    assert_non_null(strstr(changes.findings[1].next_step, "--perf-basic-prof"));
    assert_null(functions_dearest(&changes));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_function_that_gained_is_first_and_stands_out),
        cmocka_unit_test(test_among_many_unchanged_functions_one_rarely_stands_out),
        cmocka_unit_test(test_what_a_profile_lacks_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
