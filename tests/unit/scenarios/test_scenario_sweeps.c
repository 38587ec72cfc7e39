#include <stdlib.h>

#include "scenarios/options/secrets.h"
#include "tests/unit/scenarios/attempt.h"

#define ARMS "baseline: {start: a}\ncandidate: {start: b}\n"

static void cases_come_in_order_with_their_params(void **state)
{
    const struct attempt *attempt = *state;
    file_write("s.yaml", "x-arm: &arm {start: 'a ${matrix:w} $${matrix:z}'}\nbaseline: *arm\n"
                         "candidates: {one: *arm, two: {start: b}}\n"
                         "matrix: {c: [8, 64], w: [x, y]}\nload:\n  connections: ${matrix:c}\n");
    file_write("t.yaml", ARMS);
    const struct scenario *cases = attempt_accept(*state, WORDS("compare", "s.yaml", "t.yaml"));
    assert_int_equal(attempt->invocation.scenario_count, 9);
    assert_string_equal(cases[0].name, "s [c=8, w=x, candidate=one]");
    assert_string_equal(cases[3].name, "s [c=8, w=y, candidate=two]");
    assert_string_equal(cases[6].arms[1].start, "a y ${matrix:z}");
    assert_string_equal(cases[7].arms[1].start, "b");
    assert_string_equal(cases[7].arms[1].name, "candidate");
    assert_string_equal(pairs_find(&cases[4].params, "c"), "64");
    assert_true(cases[3].load.connections == 8 && cases[4].load.connections == 64);
    assert_string_equal(cases[8].name, "t");
}

static void a_problem_is_reported_once_for_all_cells(void **state)
{
    file_write("s.yaml", "target: " URL "\nmatrix: {size: [1, 2], idle: [1, 2]}\nload:\n"
                         "  connections: ${matrix:size}\n  streams: ${matrix:sise}\n  rat: 1\n");
    assert_string_equal(
        attempt_refuse(*state, WORDS("run", "s.yaml")),
        "s.yaml:5: unknown matrix variable \"sise\"; did you mean size?\n"
        "s.yaml:2: matrix: idle is never used; write ${matrix:idle} where its value belongs\n"
        "s.yaml:6: unknown key \"load.rat\"; did you mean rate?\n");
}

static void bad_files_name_the_line_and_cause(void **state)
{
    const char *const cases[][2] = {
        {"name:\xc2\xa0x\n" ARMS, "line 1 has a no-break space"},
        {ARMS "load:\n\xc2\xa0 rate: 5", ":4: a key holds a no-break space"},
        {ARMS "matrix: {a: []}", ":3: matrix: a takes a list"},
        {ARMS "matrix: {a: [1, 1]}", ":3: matrix: a lists \"1\" twice"},
        {ARMS "matrix: {a: &n [1,2,3,4,5,6,7], b: *n, c: *n}", ":3: more than 256 cases"},
        {ARMS "name: ${matrix:a", ":3: ${matrix: has no closing"},
        {ARMS "candidates: {a: {start: c}}", ":3: give `candidate` or `candidates`"},
        {ARMS "name: ${env:ABLOAD_UNSET}", ":3: name: the environment variable ABLOAD_UNSET"},
        {ARMS "hooks: {after_round: 'a ${env:HOME}'}", ":3: hooks.after_round: the shell"},
        {ARMS "exceptions: [{metric: error_rate}]", ":3: metric: errors are never waived"},
        {ARMS "exceptions: [{metric: cpu_total}]", ":3: metric: cpu_total has no gate"},
        {ARMS "exceptions: [{metric: throughput}]", ":3: an exception needs `reason`"},
        {ARMS "exceptions: [{expires: 2027-02-29}]", ":3: expires: \"2027-02-29\" is not"},
        {ARMS "exceptions: [{expires: 01/02/2027}]", ":3: expires: \"01/02/2027\" is not"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write("s.yaml", cases[i][0]);
        assert_contains(attempt_refuse(*state, WORDS("check", "s.yaml")), cases[i][1]);
    }
}

static void an_exception_is_read_in_its_metrics_unit(void **state)
{
    file_write("s.yaml", ARMS "exceptions:\n  - {max_increase: 3 s, metric: cpu_total, margin: 25%,"
                              " when: {release: 0.20}, expires: 2028-02-29, reason: Known.}\n");
    const struct rules *rules =
        &attempt_accept(*state, WORDS("compare", "s.yaml", "--gate", "cpu_total=15%"))->rules;
    assert_int_equal(rules->exception_count, 1);
    assert_int_equal(rules->exceptions[0].metric, METRIC_CPU_TOTAL);
    assert_near(rules->exceptions[0].margin, 0.25, 0);
    assert_near(rules->exceptions[0].max_increase, 3e9, 0);
    assert_string_equal(pairs_find(&rules->exceptions[0].when, "release"), "0.20");
    assert_string_equal(rules->exceptions[0].expires, "2028-02-29");
}

static void secrets_are_gathered_in_every_form(void **state)
{
    assert_int_equal(setenv("ABLOAD_TEST_VALUE", "two words", 1), 0);
    file_write("s.yaml",
               "target:\n  url: http://me:p%40ss@localhost/${env:ABLOAD_TEST_VALUE}\n"
               "  metrics_url: http://sesame@localhost/\n"
               "labels: {a: '$${env:A} ${env:ABLOAD_TEST_VALUE}'}\nrequests:\n"
               "  - headers: {X-Auth: Bearer abc, Cookie: 'a=one; b=\"t==\"', Accept: open}\n");
    const struct scenario *run = attempt_accept(*state, WORDS("run", "s.yaml"));
    assert_string_equal(pairs_find(&run->labels, "a"), "${env:A} two words");
    struct text all = {0};
    for (size_t i = 0; i < run->secrets.count; i++)
        text_format(&all, "<%s>", run->secrets.items[i]);
    struct arena arena = {0};
    struct strings headers = secrets_in_headers(run, &arena);
    for (size_t i = 0; i < headers.count; i++)
        text_format(&all, "<%s>", headers.items[i]);
    arena_free(&arena);
    const char *const expected[] = {"<two words>", "<two%20words>", "<p%40ss>",
                                    "<p@ss>",      "<sesame>",      "<Bearer abc>",
                                    "<abc>",       "<one>",         "<t==>"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(text_string(&all), expected[i]);
    assert_null(strstr(text_string(&all), "open"));
    text_free(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_come_in_order_with_their_params),
        cmocka_unit_test(a_problem_is_reported_once_for_all_cells),
        cmocka_unit_test(bad_files_name_the_line_and_cause),
        cmocka_unit_test(an_exception_is_read_in_its_metrics_unit),
        cmocka_unit_test(secrets_are_gathered_in_every_form),
    };
    return cmocka_run_group_tests(tests, attempt_setup, attempt_teardown);
}
