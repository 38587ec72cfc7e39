#include "tests/unit/unit.h"

#include <jansson.h>
#include <stdlib.h>

#include "compare/result/record.h"
#include "scenarios/base/random.h"
#include "scenarios/base/units.h"
#include "tests/unit/compare/render.h"

/* One second of successes, whose times spread over a factor of about 20. */
static void sample_make(struct sample *sample, uint64_t requests, double cpu_per_request_ns,
                        uint64_t seed, struct arena *arena)
{
    struct tally *tally = tally_create(1, 0, 0);
    tally->requests->outcomes.ok = tally->statuses[200] = tally->ok_statuses[200] = requests;
    for (uint64_t i = 0; i < requests; i++) {
        double spread = -log(random_fraction(random_at(seed, i)));
        uint64_t service_ns = (uint64_t)(80000 + 150000 * spread);
        uint64_t lag_ns = (uint64_t)(500 - 3000 * log(random_fraction(random_at(~seed, i))));
        histogram_record(&tally->service, service_ns);
        histogram_record(&tally->send_lag, lag_ns);
        histogram_record(&tally->requests->latency, service_ns + lag_ns);
    }
    sample_pack(sample, tally, arena);
    free(tally);
    sample->measured_ns = NS_PER_S;
    sample->usage.cpu_ns = cpu_per_request_ns * (double)requests;
    sample->usage.resolution_ns = 1;
}

/* The candidate takes 77 us of CPU per request to the baseline's 70. */
static struct result result_make(size_t arm_count, uint32_t rounds, uint64_t requests)
{
    struct result result = {.command = arm_count == 1 ? "run" : "compare", .case_count = 1};
    struct result_case *made = result.cases = arena_allocate(&result.arena, 1, sizeof *made);
    *made = (struct result_case){
        .name = "caf\xe9",
        .scenario = "caf\xe9",
        .plan = {.method = METHOD_LATEST,
                 .connections = 64,
                 .streams = 1,
                 .threads = 1,
                 .rounds = rounds},
        .arms = {{.name = arm_count == 1 ? "target" : "baseline"}, {.name = "candidate"}},
        .arm_count = arm_count,
        .ending = ENDING_DECIDED};
    made->plan.rate = (double)requests;
    made->plan.phases[0] = made->plan.phases[1] = (struct phase_plan){true, NS_PER_S, 0};
    made->rules.gates[METRIC_CPU_PER_REQUEST] = (struct gate){GATE_DEFAULT, 0.05};
    strings_add(&made->request_names, &result.arena, "item");
    for (uint64_t seed = 0; made->round_count < rounds;) {
        struct round *round = result_add_round(made, &result.arena);
        round->is_complete = true;
        for (size_t arm = 0; arm < arm_count; arm++)
            for (size_t phase = 0; phase < PHASE_COUNT; phase++)
                sample_make(&round->arms[arm].phases[phase], requests, arm ? 77000 : 70000, seed++,
                            &result.arena);
    }
    return result;
}

/* Frees the result. Also checks that the file, read and judged again, gives the same file. */
static json_t *result_publish(struct result *result)
{
    struct text first = {0}, second = {0};
    struct error error;
    render(result, OUTPUT_JSON, &first);
    result_free(result);
    assert_true(result_read(result, first.bytes, first.length, &error));
    render(result, OUTPUT_JSON, &second);
    result_free(result);
    assert_string_equal(first.bytes, second.bytes);
    assert_in_range(first.length, 1, 2000000);
    json_t *json = json_loads(first.bytes, 0, NULL);
    text_free(&first);
    text_free(&second);
    return json;
}

/* Follows a path such as "cases.0.name", which must exist. */
static json_t *at(json_t *json, const char *path)
{
    while (*path) {
        char name[64] = {0};
        size_t length = strcspn(path, ".");
        memcpy(name, path, length);
        json = json_is_array(json) ? json_array_get(json, strtoul(name, NULL, 10))
                                   : json_object_get(json, name);
        if (!json)
            fail_msg("%s is missing", path);
        path += length + (path[length] == '.');
    }
    return json;
}

static void assert_members(json_t *json, const char *names)
{
    char *copy = strdup(names), *rest = copy;
    while (rest)
        at(json, strsep(&rest, " "));
    free(copy);
}

static void a_comparison_has_every_promised_name(void **state)
{
    (void)state;
    struct result result = result_make(2, 8, 500);
    json_t *json = result_publish(&result), *first = at(json, "cases.0");
    assert_members(json, "format command complete verdict driver host labels");
    assert_members(first, "name params verdict headline fingerprint plan findings rounds.7");
    json_t *arm = at(first, "arms.candidate");
    assert_members(arm, "identity statuses.200 body_bytes connections_opened throughput error_rate "
                        "service_us send_lag_us by_request.item.requests by_request.item.errors "
                        "by_request.item.latency_us");
    assert_members(at(arm, "requests"), "scheduled ok failed unsent retries");
    assert_members(at(arm, "errors"), "status check timeout connect tls reset protocol");
    assert_members(at(arm, "latency_us"), "count mean p50 p90 p95 p99 p999 max");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        assert_members(at(at(first, "metrics"), metric_info(metric)->name),
                       "baseline candidate change interval margin verdict target_met exception");

    assert_string_equal(json_string_value(at(json, "verdict")), "regression");
    assert_true(json_is_true(at(json, "complete")));
    assert_string_equal(json_string_value(at(first, "name")), "caf\\xe9");
    assert_int_equal(json_integer_value(at(arm, "requests.ok")), 8000);
    assert_near(json_number_value(at(arm, "cpu_per_request_us")), 77, 0);
    assert_near(json_number_value(at(first, "metrics.cpu_per_request.baseline")), 70, 0);
    assert_near(json_number_value(at(first, "metrics.cpu_per_request.change")), 0.1, 0);
    assert_true(json_is_false(at(first, "metrics.cpu_per_request.target_met")));
    assert_true(json_is_null(at(first, "metrics.latency_p50.margin")));
    assert_true(json_is_null(at(first, "metrics.memory_peak.baseline")));
    json_decref(json);
}

static void an_interrupted_run_has_a_target_and_is_not_complete(void **state)
{
    (void)state;
    struct result result = result_make(1, 1, 500);
    result.cases->ending = ENDING_INTERRUPTED;
    json_t *json = result_publish(&result);
    assert_true(json_is_false(at(json, "complete")));
    assert_int_equal(json_object_size(at(json, "cases.0.arms")), 1);
    assert_near(json_number_value(at(json, "cases.0.arms.target.throughput")), 500, 0);
    assert_near(json_number_value(at(json, "cases.0.metrics.throughput.target")), 500, 0);
    json_decref(json);
}

static void sixty_four_rounds_of_10k_requests_fit_in_two_megabytes(void **state)
{
    (void)state;
    struct result result = result_make(2, 64, 10000);
    json_t *json = result_publish(&result);
    assert_int_equal(json_array_size(at(json, "cases.0.rounds")), 64);
    json_decref(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comparison_has_every_promised_name),
        cmocka_unit_test(an_interrupted_run_has_a_target_and_is_not_complete),
        cmocka_unit_test(sixty_four_rounds_of_10k_requests_fit_in_two_megabytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
