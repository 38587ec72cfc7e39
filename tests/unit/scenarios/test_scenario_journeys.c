#include "scenarios/base/units.h"
#include "scenarios/traffic/json_path.h"
#include "tests/unit/scenarios/attempt.h"

#define TARGET "target: http://localhost/\n"

static const struct scenario *scenario_accept(void **state, const char *text)
{
    file_write("s.yaml", text);
    return attempt_accept(*state, WORDS("run", "s.yaml"));
}

static void steps_are_requests_in_order(void **state)
{
    const struct scenario *shop = scenario_accept(
        state, TARGET "journeys:\n"
                      "- {name: buy, weight: 3, steps: [{path: /}, {name: pay, think: 20-80ms}]}\n"
                      "- steps: [{path: /, think: 1s}]\n");
    assert_int_equal(shop->journey_count, 2);
    assert_string_equal(shop->journeys[1].name, "journey 2");
    assert_string_equal(shop->requests[0].name, "buy/GET /");
    assert_string_equal(shop->requests[1].name, "pay");
    assert_true(shop->requests[0].has_next && !shop->requests[1].has_next);
    assert_int_equal(shop->requests[1].think.min_ns, 20 * NS_PER_MS);
    assert_int_equal(shop->requests[1].think.max_ns, 80 * NS_PER_MS);
    assert_near(scenario_steps_per_journey(shop), 7.0 / 4, 1e-9);
    assert_near(scenario_think_ns(shop), (3 * 50e6 + 1e9) / 4, 1);
    assert_int_equal(scenario_users(shop), 64);
}

static void a_shared_header_waits_for_its_variable(void **state)
{
    const struct scenario *shop =
        scenario_accept(state, TARGET "headers: {Authorization: '${var:token}', Accept: a}\n"
                                      "setup:\n- {path: /login, capture: {token: $.token}}\n"
                                      "- {path: /me}\n"
                                      "requests:\n- {path: /, headers: {accept: b}}\n");
    assert_null(pairs_find(&shop->setup[0].headers, "Authorization"));
    assert_non_null(pairs_find(&shop->setup[1].headers, "Authorization"));
    assert_int_equal(shop->requests[0].headers.count, 2);
    assert_string_equal(pairs_find(&shop->requests[0].headers, "accept"), "b");
    assert_int_equal(shop->variables.items[0].uses, VARIABLE_IN_HEADER);
}

static void each_mistake_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"requests: [{path: /}]\njourneys: [{steps: [{path: /}]}]", "3: a scenario has `requests`"},
        {"journeys:\n- name: a", "3: a journey needs `steps`"},
        {"journeys:\n- steps: []", "3: steps: expected a list"},
        {"journeys:\n- steps:\n  - {weight: 2}", "4: weight: a step is sent once"},
        {"requests:\n- {think: 1s}", "3: think: only a step"},
        {"setup:\n- {limits: {error_rate: {max: 1%}}}", "3: limits: the set-up is sent once"},
        {"load: {users: 5}", "2: users are for `journeys`"},
        {"journeys:\n- steps:\n  - {think: 80ms-20ms}", "4: think: \"80ms-20ms\" is not a time"},
        {"setup:\n- capture: {a: {json: $..b}}", "\"$..b\" is not a path"},
        {"setup:\n- capture: {a: {regex: '(a'}}", "the pattern is not valid"},
        {"setup:\n- capture: {a: {json: $.a, header: A}}", "3: capture: a needs one of"},
        {"setup:\n- {method: HEAD, capture: {a: $.a}}", "a reply to HEAD has no body"},
        {"setup:\n- capture: {token: $.a}\nrequests:\n- path: /${var:tokn}", "did you mean token"},
        {"setup:\n- capture: {a: $.a}\nrequests:\n- headers: {Host: '${var:a}'}",
         "Host cannot hold"},
        {"journeys:\n- steps: [{capture: {a: $.a}}]\n- steps: [{path: '/${var:a}'}]",
         "4: ${var:a} is not captured before"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        text_format(&text, TARGET "%s\n", cases[i][0]);
        file_write("s.yaml", text.bytes);
        text_free(&text);
        assert_contains(attempt_refuse(*state, WORDS("check", "s.yaml")), cases[i][1]);
    }
}

static void a_path_finds_its_value_and_no_other(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"$.id", "{\"a\": {\"id\": 1}, \"b\": \"\\\"id\\\": 2\", \"id\" : 3}", "3"},
        {"$.a[1].b", "\xef\xbb\xbf {\"a\": [[\"]\"], {\"b\": \"x\"}]}", "\"x\""},
        {"$['a b']", "{\"a\\u0020b\": [1, 2]}", "[1, 2]"},
        {"$", " true\n", "true"},
        {"$[2]", "[1, 2]", NULL},
        {"$.a", "{\"ab\": 1}", NULL},
        {"$.b", "{\"a\": \"cut", NULL},
        {"$.a", "<html>", NULL},
    };
    struct arena arena = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = json_path_find(json_path_parse(cases[i][0], &arena, &error), cases[i][1]);
        if (at && cases[i][2])
            assert_string_equal(arena_copy(&arena, at, (size_t)(json_skip_value(at) - at)),
                                cases[i][2]);
        else
            assert_ptr_equal(at, cases[i][2]);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_requests_in_order),
        cmocka_unit_test(a_shared_header_waits_for_its_variable),
        cmocka_unit_test(each_mistake_is_named_with_its_line),
        cmocka_unit_test(a_path_finds_its_value_and_no_other),
    };
    return cmocka_run_group_tests(tests, attempt_setup, attempt_teardown);
}
