/* The capacity study, played against made-up servers. */
#include <stdlib.h>

#include "compare/result/record.h"
#include "compare/result/redact.h"
#include "compare/result/upgrade.h"
#include "compare/study/capacity.h"
#include "compare/study/capacity_trial.h"
#include "compare/study/studies.h"
#include "tests/unit/compare/judge/synthetic.h"

enum {
    CASES_MAX = 64
};

/* A search under way. Every trial is recorded as if it had lasted a second. */
struct play {
    struct scenario scenario;
    struct result result;
    struct result_case cases[CASES_MAX];
    struct judgement judgements[CASES_MAX];
    uint64_t elapsed_ns;
    struct conclusion conclusion;
};

static int play_create(void **state)
{
    struct play *play = *state = memory_allocate(1, sizeof *play);
    play->scenario = (struct scenario){.name = "shop",
                                       .arms = {{.name = "baseline"}, {.name = "candidate"}},
                                       .arm_count = 1,
                                       .load.duration_ns = TIME_AUTO,
                                       .experiment = {.rounds = 3, .max_time_ns = 600 * NS_PER_S}};
    play->result = (struct result){.command = "capacity", .cases = play->cases};
    return 0;
}

static int play_destroy(void **state)
{
    struct play *play = *state;
    for (size_t i = 0; i < CASES_MAX; i++)
        judgement_free(&play->judgements[i]);
    json_decref(play->conclusion.json);
    result_free(&play->result);
    free(play);
    return 0;
}

static bool play_propose(struct play *play, struct proposal *next)
{
    struct study_state state = {&play->scenario, &play->result, 0, play->judgements,
                                play->elapsed_ns};
    return capacity_study.propose(&state, next, &play->result.arena);
}

static const struct judgement *play_judge_latest(struct play *play)
{
    size_t latest = play->result.case_count - 1;
    judgement_free(&play->judgements[latest]);
    judgement_make(&play->judgements[latest], &play->result, latest);
    return &play->judgements[latest];
}

static struct result_case *play_measure(struct play *play, const struct proposal *proposal,
                                        struct behaviour server)
{
    const struct scenario *trial = &proposal->scenario;
    bool has_rate = trial->load.rate_mode == RATE_FIXED;
    struct result one;
    struct result_case *made = synthetic_begin(&one, 1);
    made->name = trial->name;
    made->arms[0].name = trial->arms[0].name;
    made->rules = trial->rules;
    made->capacity = proposal->capacity;
    made->plan.rate = trial->load.rate;
    made->plan.phases[PHASE_SATURATION].is_run = !has_rate;
    made->plan.phases[PHASE_EQUAL_LOAD].is_run = has_rate;
    made->ending = ENDING_DECIDED;
    assert_true(play->result.case_count < CASES_MAX);
    struct result_case *kept = &play->cases[play->result.case_count++];
    *kept = *made;
    kept->request_names = (struct strings){0};
    result_free(&one);

    one = (struct result){.arena = play->result.arena, .cases = kept};
    strings_add(&kept->request_names, &one.arena, "item");
    synthetic_round(&one, server, server);
    play->result.arena = one.arena;
    play->elapsed_ns += trial->load.duration_ns;
    play_judge_latest(play);
    return kept;
}

/* Each arm refuses whatever is above its capacity. */
static const struct conclusion *play_to_the_end(struct play *play, const double *capacities)
{
    for (struct proposal next; play_propose(play, &next);) {
        struct behaviour server = healthy;
        server.replies_per_second =
            capacities[strcmp(next.scenario.arms[0].name, "candidate") == 0];
        if (next.scenario.load.rate > server.replies_per_second)
            server.refused[PHASE_EQUAL_LOAD] =
                1 - server.replies_per_second / next.scenario.load.rate;
        play_measure(play, &next, server);
    }
    assert_true(play->result.case_count <= capacity_study.cases_max(&play->scenario));
    play->conclusion =
        capacity_study.conclude(&play->result, play->judgements, &play->result.arena);
    return &play->conclusion;
}

static void two_arms_take_turns_and_each_gets_its_answer(void **state)
{
    struct play *play = *state;
    play->scenario.arm_count = 2;
    const struct conclusion *made = play_to_the_end(play, (double[]){10000, 4000});
    assert_string_equal(play->cases[2].name, "shop, baseline, trial 2");
    assert_string_equal(play->cases[3].name, "shop, candidate, trial 2");
    assert_int_equal(made->verdict, VERDICT_PASS);
    assert_true(made->is_complete);
    assert_int_equal(made->answer_count, 2);
    assert_contains(made->answers[1].headline, "is sustained without errors (3 of 3 trials)");
    assert_contains(made->notes.items[0], "not a paired comparison");
    const char *const *row = made->csv.cells.items + made->csv.column_count;
    assert_string_equal(row[1], "candidate");
    assert_true(strtod(row[2], NULL) <= 4000 && strtod(row[3], NULL) > 4000);
    assert_true(strtod(row[3], NULL) <= 1.05 * strtod(row[2], NULL));
}

static void with_no_time_each_arm_still_gets_its_closed_loop(void **state)
{
    struct play *play = *state;
    play->scenario.arm_count = 2;
    play->scenario.experiment.max_time_ns = NS_PER_S;
    const struct conclusion *made = play_to_the_end(play, (double[]){10000, 4000});
    assert_int_equal(play->result.case_count, 2);
    assert_int_equal(made->verdict, VERDICT_INCONCLUSIVE);
    assert_false(made->is_complete);
    assert_contains(made->answers[1].headline, "out of time");
}

/* Of the first trial at a rate, which is 5% above what the closed loop managed. */
static double length_s_after(struct play *play, double replies_per_second, uint64_t latency_ns)
{
    struct proposal next;
    play->result.case_count = 0;
    assert_true(play_propose(play, &next));
    play_measure(play, &next, (struct behaviour){replies_per_second, 1000, latency_ns, {0, 0}, 0});
    assert_true(play_propose(play, &next));
    return (double)next.scenario.load.duration_ns / 1e9;
}

static void a_trial_is_longer_for_a_slow_server_or_a_high_percentile(void **state)
{
    struct play *play = *state;
    assert_near(length_s_after(play, 1000, NS_PER_MS), 2, 0);
    /* Twenty replies in a row. */
    assert_near(length_s_after(play, 1000, 240 * NS_PER_MS), 5, 0);
    /* Ten latencies beyond p99.9 take 10,000 requests. */
    play->scenario.rules.limits[METRIC_LATENCY_P999] = (struct limit){.has_max = true, .max = 1e9};
    assert_near(length_s_after(play, 1000, NS_PER_MS), 10, 0);
    assert_near(length_s_after(play, 100, NS_PER_MS), 30, 0);
    play->scenario.load.duration_ns = 3 * NS_PER_S;
    assert_near(length_s_after(play, 100, NS_PER_MS), 3, 0);
}

static struct result_case *trial_at_a_rate(struct play *play, struct behaviour server)
{
    struct proposal next = {.scenario = play->scenario};
    next.scenario.load = (struct load_settings){.rate_mode = RATE_FIXED, .rate = 10000};
    return play_measure(play, &next, server);
}

static enum trial_outcome outcome_of(struct play *play, const struct result_case *latest)
{
    return trial_judge(latest, play_judge_latest(play), &play->result.arena).outcome;
}

static enum trial_outcome outcome_with_a_busy_driver(struct play *play, struct behaviour server)
{
    struct result_case *made = trial_at_a_rate(play, server);
    made->rounds->arms[0].phases[PHASE_EQUAL_LOAD].counts.driver_busy_ns = NS_PER_S;
    return outcome_of(play, made);
}

static void a_busy_driver_may_explain_timeouts_but_not_wrong_replies(void **state)
{
    struct behaviour late = healthy;
    struct behaviour wrong = healthy;
    late.timed_out = wrong.refused[PHASE_EQUAL_LOAD] = 0.02;
    assert_int_equal(outcome_with_a_busy_driver(*state, healthy), TRIAL_MET);
    assert_int_equal(outcome_with_a_busy_driver(*state, late), TRIAL_DRIVER_LIMITED);
    assert_int_equal(outcome_with_a_busy_driver(*state, wrong), TRIAL_MISSED);
}

static void a_trial_that_ends_late_or_builds_a_queue_is_missed(void **state)
{
    struct result_case *made = trial_at_a_rate(*state, healthy);
    struct sample *sample = &made->rounds->arms[0].phases[PHASE_EQUAL_LOAD];
    sample->measured_ns = 1011 * NS_PER_MS;
    assert_int_equal(outcome_of(*state, made), TRIAL_MISSED);
    sample->measured_ns = 1009 * NS_PER_MS;
    assert_int_equal(outcome_of(*state, made), TRIAL_MET);
    for (uint64_t i = 0; i < QUARTERS; i++)
        sample->counts.latency_floor_ns[i] = (1 + 30 * i) * NS_PER_MS;
    assert_int_equal(outcome_of(*state, made), TRIAL_MISSED);
}

static void the_old_params_are_written_unmasked_and_read_back(void **state)
{
    struct play *play = *state;
    play->scenario.name = "shop [size=1]";
    play->scenario.experiment.max_time_ns = 0;
    play_to_the_end(play, (double[]){1000, 0});
    struct mask mask = {0};
    mask_add_secrets(&mask, &(struct strings){(const char *[]){"capacity"}, 1});
    redact_result(&play->result, &mask);
    mask_free(&mask);
    result_add_old_params(&play->result);

    json_t *json = result_to_json(&play->result);
    json_t *stored = json_array_get(json_object_get(json, "cases"), 0);
    json_t *params = json_object_get(stored, "params");
    assert_string_equal(json_string_value(json_object_get(params, "capacity.repetitions")), "3");
    assert_int_equal(json_object_del(stored, "capacity") + json_object_del(stored, "scenario"), 0);
    char *bytes = json_dumps(json, 0);
    struct result read;
    struct error error;
    if (!studies_read_result(&read, bytes, strlen(bytes), &error))
        fail_msg("%s", error.message);
    assert_string_equal(read.cases->scenario, "shop");
    assert_string_equal(read.cases->capacity.scenario, "shop [size=1]");
    assert_int_equal(read.cases->capacity.repetitions, 3);
    result_free(&read);
    free(bytes);
    json_decref(json);
}

#define play_test(test) cmocka_unit_test_setup_teardown(test, play_create, play_destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        play_test(two_arms_take_turns_and_each_gets_its_answer),
        play_test(with_no_time_each_arm_still_gets_its_closed_loop),
        play_test(a_trial_is_longer_for_a_slow_server_or_a_high_percentile),
        play_test(a_busy_driver_may_explain_timeouts_but_not_wrong_replies),
        play_test(a_trial_that_ends_late_or_builds_a_queue_is_missed),
        play_test(the_old_params_are_written_unmasked_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
