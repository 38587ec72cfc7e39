#include "compare/result/redact.h"
#include "tests/unit/compare/judge/bench.h"
#include "tests/unit/compare/render.h"

/* A 15% gate on total CPU, with an exception of 25% and 3 s; the baseline takes 12.71 s. */
static struct result_case *release_measure(struct bench *bench, double candidate_s, double noise)
{
    struct result_case *made = bench_begin(bench, 2);
    struct arena *arena = &bench->result.arena;
    bench->result.started = "2027-01-31T23:59:59Z";
    made->plan.rounds = 16;
    made->rules.gates[METRIC_CPU_PER_REQUEST].origin = GATE_OFF;
    made->rules.gates[METRIC_THROUGHPUT].margin = 0.5;
    made->rules.gates[METRIC_CPU_TOTAL] = (struct gate){GATE_USER, 0.15};
    made->rules.exceptions = arena_allocate(arena, 1, sizeof(struct exception));
    made->rules.exception_count = 1;
    *made->rules.exceptions =
        (struct exception){METRIC_CPU_TOTAL, 0.25, 3e9, {0}, "2027-01-31", .reason = "Accepted."};
    pairs_add(&made->rules.exceptions->when, arena, "release", "0.0.20");
    pairs_add(&made->labels, arena, "release", "0.0.20");
    struct behaviour baseline = healthy;
    struct behaviour candidate = healthy;
    baseline.cpu_ns = 12.71e9 / made->plan.rate;
    candidate.cpu_ns = candidate_s * 1e9 / made->plan.rate;
    synthetic_rounds(&bench->result, 16, baseline, candidate, noise);
    return made;
}

static const struct metric_judgement *expect(struct bench *bench, enum verdict verdict,
                                             enum waiver_state state, const char *why)
{
    assert_int_equal(bench_judge(bench), verdict);
    const struct metric_judgement *judged = &bench->judgement.metrics[METRIC_CPU_TOTAL];
    assert_int_equal(judged->waiver.state, state);
    assert_contains(judged->waiver.why, why);
    for (enum output_format format = OUTPUT_TEXT; format <= OUTPUT_JSON; format++) {
        text_free(&bench->text);
        render(&bench->result, format, &bench->text);
        assert_contains(bench->text.bytes, why);
    }
    return judged;
}

static void the_worked_case(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = release_measure(bench, 15.22, 0.002);
    assert_int_equal(expect(bench, VERDICT_PASS, WAIVER_APPLIED, "20% and 2.51 s")->target_met,
                     TARGET_MISSED);
    assert_contains(bench->judgement.headline, "20% more total CPU (allowed by an exception)");
    bench->result.started = "2027-02-01T00:00:00Z";
    expect(bench, VERDICT_REGRESSION, WAIVER_REFUSED, "it expired on 2027-01-31");
    made->labels.items->value = "0.0.21";
    bench->result.started = "2027-01-01T00:00:00Z";
    expect(bench, VERDICT_REGRESSION, WAIVER_REFUSED, "the label release is 0.0.21");
    made->labels.count = 0;
    expect(bench, VERDICT_REGRESSION, WAIVER_REFUSED, "the label release is not set");
    release_measure(bench, 15.80, 0.002);
    expect(bench, VERDICT_REGRESSION, WAIVER_EXCEEDED, "3.09 s worse is over the absolute");
    release_measure(bench, 16.2, 0.002)->rules.exceptions->max_increase = 9e9;
    expect(bench, VERDICT_REGRESSION, WAIVER_EXCEEDED, "over the relative");
}

static void the_interval_must_support_the_waiver(void **state)
{
    struct bench *bench = *state;
    release_measure(bench, 15.6, 0.04);
    expect(bench, VERDICT_INCONCLUSIVE, WAIVER_UNDECIDED, "straddles the absolute");
    release_measure(bench, 15.8, 0.04);
    expect(bench, VERDICT_REGRESSION, WAIVER_EXCEEDED, "over the absolute");
    release_measure(bench, 12.71 * 1.15, 0.04);
    assert_int_equal(expect(bench, VERDICT_PASS, WAIVER_APPLIED, "under both")->verdict,
                     METRIC_INCONCLUSIVE);
    release_measure(bench, 12.71, 0.002);
    expect(bench, VERDICT_PASS, WAIVER_NOT_NEEDED, "the gate holds");
}

static void it_waives_nothing_else(void **state)
{
    struct bench *bench = *state;
    release_measure(bench, 15.22, 0.002)->rules.gates[METRIC_CPU_PER_REQUEST].origin = GATE_USER;
    expect(bench, VERDICT_REGRESSION, WAIVER_APPLIED, "under both");
    release_measure(bench, 15.22, 0.002)->rules.limits[METRIC_CPU_TOTAL] =
        (struct limit){.has_max = true, .max = 15e9};
    expect(bench, VERDICT_REGRESSION, WAIVER_APPLIED, "under both");
    release_measure(bench, 15.22, 0.002)->rounds[15].arms[ARM_CANDIDATE].fate = FATE_CRASHED;
    expect(bench, VERDICT_REGRESSION, WAIVER_REFUSED, "never waived");
    release_measure(bench, 15.22, 0.002);
    bench_alter(bench, ARM_CANDIDATE, PHASE_EQUAL_LOAD, lose_cpu);
    expect(bench, VERDICT_INVALID, WAIVER_REFUSED, "not measured");

    struct behaviour failing = healthy;
    failing.refused[PHASE_SATURATION] = 0.02;
    struct result_case *made = bench_compare(bench, healthy, failing);
    made->rules.exceptions = &(struct exception){.metric = METRIC_ERROR_RATE, 1, 1};
    made->rules.exception_count = 1;
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
}

static void masked_labels_match_as_they_did(void **state)
{
    struct bench *bench = *state;
    struct scenario scenario = {.secrets = {(const char *[]){"0.0.20", "0.0.21"}, 2}};
    struct mask mask = {0};
    mask_add_scenario(&mask, &scenario);
    release_measure(bench, 15.22, 0.002);
    redact_result(&bench->result, &mask);
    expect(bench, VERDICT_PASS, WAIVER_APPLIED, "under both");
    assert_null(strstr(bench->text.bytes, "0.0.2"));
    release_measure(bench, 15.22, 0.002)->labels.items->value = "0.0.21";
    redact_result(&bench->result, &mask);
    expect(bench, VERDICT_REGRESSION, WAIVER_REFUSED, "the label release is (secret)");
    mask_free(&mask);
}

static void hooks_show_in_the_judgement(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, costlier(healthy, 4.5));
    made->plan.is_profiled = true;
    assert_contains(bench_findings(bench), "profiled");
    assert_contains(bench->judgement.headline, "4.5 times the CPU per request");
    made->ending = ENDING_FAILED;
    made->failed_hook = "before_round";
    made->hook_output = "no database\n";
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
    assert_string_equal(bench->judgement.headline, "the before_round hook failed");
    assert_string_equal(bench->judgement.findings[0].log_tail, "no database\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(the_worked_case),
        bench_test(the_interval_must_support_the_waiver),
        bench_test(it_waives_nothing_else),
        bench_test(masked_labels_match_as_they_did),
        bench_test(hooks_show_in_the_judgement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
