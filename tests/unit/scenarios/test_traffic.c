#include <stdlib.h>

#include "scenarios/traffic/template.h"
#include "tests/unit/scenarios/attempt.h"

static const char *rendered(struct attempt *attempt, const struct template *template,
                            uint64_t index)
{
    uint8_t *out = arena_allocate(&attempt->invocation.arena, template->max_bytes + 1, 1);
    size_t length =
        (size_t)(template_render(template, &(struct draw){index, index, index}, out) - out);
    assert_true(length <= template->max_bytes);
    return (const char *)out;
}

static void test_files_as_people_save_them(void **state)
{
    static const char *const files[] = {
        "id,name\n1,Zo\xc3\xab\n2,a b\n",
        "\xef\xbb\xbfid,name\r\n1,Zo\xc3\xab\r\n2,a b",
        "Users, by id\n\nid;name\n1;Zo\xeb\n;\n2;a b\n\n",
        "\"id\"\t\"name\"\r\"1\"\t\"Zo\xc3\xab\"\r2\t\"a b\"\r",
        "sep=,\n Name , ID ,\n Zo\xc3\xab , 1 ,\n \"a b\" ,2,\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        file_write("d.csv", files[i]);
        const struct scenario *scenario =
            attempt_accept(*state, WORDS("http://a/${data:id}/${data:name}", "--data", "d.csv"));
        const struct template *path = scenario->arms[0].url.path_template;
        assert_string_equal(rendered(*state, path, 0), "/1/Zo%C3%AB");
        assert_string_equal(rendered(*state, path, 1), "/2/a%20b");
        assert_string_equal(rendered(*state, path, 2), "/1/Zo%C3%AB");
    }
}

static void test_bad_files_name_the_line(void **state)
{
    static const char *const cases[][2] = {
        {"id,b\n1,2\n3\n", "d.csv:3: the row has only 1"},
        {"id,b\n1,2,3\n", "d.csv:2: the row has 3 cells"},
        {"id,b\n1,\"2\n3,4\n", "d.csv:2: a quote is never closed"},
        {"id,b\n1,2\nid,b\n", "d.csv:3: the header is repeated"},
        {"id\n\xc3\xab\n\xeb\n", "d.csv:3: this is not valid UTF-8"},
        {"id,b\n", "d.csv:1: there are no rows"},
        {"a,b\n1,2\n", "its header has \"a\", \"b\""},
        {"a,b\n1,2\n3,id\n4,5\n", "its header has \"a\", \"b\""},
        {"id,id\n1,2\n", "2 columns of that name"},
        {"id\n1\n\"2\r\nEvil: 1\"\n", "d.csv:3 has a line break"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write("d.csv", cases[i][0]);
        assert_contains(
            attempt_refuse(*state, WORDS(URL, "-H", "A: ${data:id}", "--data", "d.csv")),
            cases[i][1]);
    }
    file_write("u.txt", "http://a/1\n# note\nhttp://b/2\n");
    assert_contains(attempt_refuse(*state, WORDS("run", "--urls", "u.txt")), "u.txt:3: all URLs");
}

static void test_bad_templates(void **state)
{
    static const char *const cases[][2] = {
        {"A: ${seq", "not closed"},
        {"A: ${random:5-1}", "the lower first"},
        {"A: ${data:id}", "needs a CSV file"},
        {"A: ${env:TRAFFIC_UNSET}", "no such variable"},
        {"A: ${env:TRAFFIC_LINES}", "line break"},
    };
    setenv("TRAFFIC_LINES", "a\r\nb", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(attempt_refuse(*state, WORDS(URL, "-H", cases[i][0])), cases[i][1]);
}

static void test_a_value_is_escaped_for_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"Content-Type: application/json", "[\"\\\"\\\"a b\\\"\", \"a b\"]"},
        {"Content-Type: ${env:TRAFFIC_TYPE}", "[\"\\\"\\\"a b\\\"\", \"a b\"]"},
        {"Content-Type: text/plain", "[\"\\\"\"a b\"\", \"a b\"]"},
        {"Content-Type: application/x-www-form-urlencoded", "[\"\\\"%22a%20b%22\", %22a%20b%22]"},
    };
    setenv("TRAFFIC", "\"a b\"", 1);
    setenv("TRAFFIC_TYPE", "application/json", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct scenario *scenario =
            attempt_accept(*state, WORDS(URL, "-H", cases[i][0], "--body",
                                         "[\"\\\"${env:TRAFFIC}\", ${env:TRAFFIC}]"));
        assert_string_equal(rendered(*state, scenario->requests[0].body_template, 0), cases[i][1]);
        assert_string_equal(scenario->secrets.items[i == 1], "\"a b\"");
    }
}

static void test_a_variable_in_a_url(void **state)
{
    setenv("TRAFFIC_HOST", "a:81", 1);
    setenv("TRAFFIC", "b/c#${seq}", 1);
    const struct url *url =
        &attempt_accept(*state, WORDS("http://${env:TRAFFIC_HOST}/${env:TRAFFIC}"))->arms[0].url;
    assert_int_equal(url->port, 81);
    assert_string_equal(url->path, "/${env:TRAFFIC}");
    assert_string_equal(rendered(*state, url->path_template, 0), "/b%2Fc%23%24%7Bseq%7D");
}

static void test_random_values_cover_their_range_independently(void **state)
{
    const struct scenario *scenario =
        attempt_accept(*state, WORDS(URL, "--body", "${random:1-3}${random:1-3}"));
    unsigned counts[9] = {0};
    for (uint64_t i = 0; i < 9000; i++) {
        const char *pair = rendered(*state, scenario->requests[0].body_template, i);
        assert_int_equal(strspn(pair, "123"), 2);
        counts[(pair[0] - '1') * 3 + pair[1] - '1']++;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_in_range(counts[i], 880, 1120);
}

static void test_cases_share_a_file(void **state)
{
    file_write("d.csv", "id\n1\n");
    file_write("s.yaml", "target: {url: 'http://a/${data:id}'}\ndata: d.csv\n");
    const struct scenario *cases = attempt_accept(*state, WORDS("check", "s.yaml", "s.yaml"));
    assert_non_null(cases[0].data);
    assert_ptr_equal(cases[0].data, cases[1].data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_files_as_people_save_them),
        cmocka_unit_test(test_bad_files_name_the_line),
        cmocka_unit_test(test_bad_templates),
        cmocka_unit_test(test_a_value_is_escaped_for_its_place),
        cmocka_unit_test(test_a_variable_in_a_url),
        cmocka_unit_test(test_random_values_cover_their_range_independently),
        cmocka_unit_test(test_cases_share_a_file),
    };
    return cmocka_run_group_tests(tests, attempt_setup, attempt_teardown);
}
