/* The arms of a comparison get the same requests, unless the user means them not to. */
#include "scenarios/options/held_fixed.h"
#include "tests/unit/scenarios/attempt.h"

static const char *held_path(struct attempt *attempt, const char *const *words)
{
    const struct scenario *scenario = attempt_accept(attempt, words);
    struct pairs held = scenario_held_fixed(scenario, &attempt->invocation.arena);
    return pairs_find(&held, "requests[0].path");
}

static void test_two_servers_must_get_one_path(void **state)
{
    static const char *const others[] = {"http://a:2/y", "http://b:1/x/", "http://a:2/x?n=1",
                                         "http://a:2"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_contains(attempt_refuse(*state, WORDS("compare", "http://a:1/x", others[i])),
                        "differ in path or query");
        assert_string_equal(
            held_path(*state, WORDS("compare", "http://a:1/x", others[i], "--may-differ", "path")),
            "(each arm's own)");
    }
    file_write("s.yaml", "baseline: {start: a, url: 'http://a:${PORT}/x'}\n"
                         "candidate: {start: b, url: 'http://a:${PORT}/y'}\n");
    assert_contains(attempt_refuse(*state, WORDS("compare", "s.yaml")), "s.yaml:2: the arms' URLs");
}

static void test_the_path_is_held_fixed(void **state)
{
    assert_string_equal(held_path(*state, WORDS("compare", "http://a/x", "http://b/x")), "/x");
    assert_null(held_path(*state, WORDS("compare", "http://a", "http://b/")));
    assert_string_equal(held_path(*state, WORDS("run", "http://a")), "/");
}

static void test_paths_that_are_not_sent_may_differ(void **state)
{
    file_write("s.yaml", "baseline: {url: 'http://a/x'}\ncandidate: {url: 'http://b/y'}\n"
                         "requests: [{path: /z}]\n");
    assert_string_equal(held_path(*state, WORDS("compare", "s.yaml")), "/z");
}

static void test_two_paths_on_one_server_are_the_comparison(void **state)
{
    const struct text *warnings = &((struct attempt *)*state)->invocation.warnings;
    assert_string_equal(held_path(*state, WORDS("compare", "http://a/x", "http://a/y")),
                        "(each arm's own)");
    assert_contains(text_string(warnings), "two requests to one server");
    attempt_accept(*state, WORDS("compare", "http://a/x", "http://a/y", "--may-differ", "path"));
    assert_string_equal(text_string(warnings), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_two_servers_must_get_one_path),
        cmocka_unit_test(test_the_path_is_held_fixed),
        cmocka_unit_test(test_paths_that_are_not_sent_may_differ),
        cmocka_unit_test(test_two_paths_on_one_server_are_the_comparison),
    };
    return cmocka_run_group_tests(tests, attempt_setup, attempt_teardown);
}
