#include "tests/unit/unit.h"

#include "driver/experiment/slicer.h"
#include "driver/os/clock.h"

static const struct arm_group both = {{0, 1}, 2};
static const struct phase_plan phase = {true, NS_PER_S + 7, 20 * NS_PER_MS};

/* Plays a timed phase. Bit n of the result is the arm that went first in pair n. */
static uint64_t slicer_play(uint64_t key, double rate)
{
    struct slicer slicer;
    struct schedule schedule = {key,   rate,          ARRIVALS_UNIFORM, phase.duration_ns,
                                NEVER, .first_seq = 0};
    slicer_init(&slicer, &schedule, &both, &phase);
    uint64_t order = 0;
    uint64_t reached_ns = 0;
    struct slice slices[2];
    for (uint64_t pair = 0; pair < 50; pair++) {
        for (size_t i = 0; i < 2; i++) {
            assert_true(slicer_next(&slicer, &slices[i]));
            struct stretch stretch = slices[i].stretch;
            assert_false(slices[i].is_whole);
            assert_int_equal(stretch.from_ns, reached_ns);
            assert_in_range(stretch.until_ns - reached_ns, phase.slice_ns, phase.slice_ns + 1);
            slicer_note(&slicer, slices[i].arm,
                        &(struct slice_outcome){.ok = 1, .reached_ns = stretch.until_ns});
        }
        assert_int_equal(slices[0].arm + slices[1].arm, 1);
        assert_int_equal(slices[0].stretch.until_ns, slices[1].stretch.until_ns);
        reached_ns = slices[0].stretch.until_ns;
        order |= (uint64_t)slices[0].arm << pair;
    }
    assert_false(slicer_next(&slicer, slices));
    assert_int_equal(reached_ns, phase.duration_ns);
    assert_true(slicer.arms[0].ok[0] == 25 && slicer.arms[1].ok[1] == 25);
    return order;
}

static void arms_get_equal_shares_in_a_fair_seeded_order(void **state)
{
    (void)state;
    int candidate_first = 0;
    for (uint64_t key = 0; key < 100; key++) {
        uint64_t order = slicer_play(key, 0);
        assert_int_equal(slicer_play(key, 70), order);
        assert_int_not_equal(slicer_play(key + 1, 0), order);
        candidate_first += __builtin_popcountll(order);
    }
    assert_in_range(candidate_first, 2350, 2650);
}

static void an_arm_that_ran_on_sits_out(void **state)
{
    (void)state;
    struct slicer slicer;
    slicer_init(
        &slicer,
        &(struct schedule){1, 70, ARRIVALS_UNIFORM, phase.duration_ns, NEVER, .first_seq = 0},
        &both, &phase);
    for (struct slice slice; slicer_next(&slicer, &slice);) {
        uint64_t reached_ns = greatest(slice.stretch.until_ns, slice.arm * 210 * NS_PER_MS);
        assert_int_equal(slice.stretch.from_ns, slicer.arms[slice.arm].reached_ns);
        slicer_note(&slicer, slice.arm, &(struct slice_outcome){.reached_ns = reached_ns});
    }
    assert_int_equal(slicer.arms[0].slices, 50);
    assert_int_equal(slicer.arms[1].slices, 41);
    assert_int_equal(slicer.arms[1].reached_ns, phase.duration_ns);
}

static void fixed_work_is_shared_out_whole(void **state)
{
    (void)state;
    for (uint64_t requests = 1; requests < 300; requests++) {
        struct slicer slicer;
        slicer_init(&slicer, &(struct schedule){.duration_ns = NEVER, .requests = requests}, &both,
                    &phase);
        uint64_t made[2] = {0};
        for (struct slice slice; slicer_next(&slicer, &slice);) {
            uint64_t until = slice.stretch.until_index;
            assert_in_range(until - made[slice.arm], greatest(1, requests / 50), requests / 50 + 1);
            made[slice.arm] = until;
            slicer_note(&slicer, slice.arm, &(struct slice_outcome){.is_spent = until == requests});
        }
        assert_true(made[0] == requests && made[1] == requests);
    }
}

static void paced_fixed_work_runs_out_in_its_last_slice(void **state)
{
    (void)state;
    struct slicer slicer;
    slicer_init(&slicer, &(struct schedule){1, 100, ARRIVALS_POISSON, NEVER, 100, .first_seq = 0},
                &both, &phase);
    for (struct slice slice; slicer_next(&slicer, &slice);) {
        uint64_t until_ns = slice.stretch.until_ns;
        assert_int_equal(until_ns == NEVER, slicer.arms[slice.arm].slices == 49);
        slicer_note(&slicer, slice.arm, &(struct slice_outcome){.reached_ns = until_ns});
    }
    assert_true(slicer.arms[0].slices == 50 && slicer.arms[1].slices == 50);
}

static void a_lone_arm_gets_one_whole_turn(void **state)
{
    (void)state;
    struct slicer slicer;
    struct slice slice;
    slicer_init(&slicer, &(struct schedule){.duration_ns = phase.duration_ns, .requests = NEVER},
                &(struct arm_group){{1}, 1}, &phase);
    assert_true(slicer_next(&slicer, &slice) && slice.is_whole && slice.arm == 1);
    assert_int_equal(slice.stretch.until_ns, phase.duration_ns);
    assert_false(slicer_next(&slicer, &slice));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arms_get_equal_shares_in_a_fair_seeded_order),
        cmocka_unit_test(an_arm_that_ran_on_sits_out),
        cmocka_unit_test(fixed_work_is_shared_out_whole),
        cmocka_unit_test(paced_fixed_work_runs_out_in_its_last_slice),
        cmocka_unit_test(a_lone_arm_gets_one_whole_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
