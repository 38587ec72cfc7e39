#include <stdio.h>
#include <stdlib.h>

#include "scenarios/traffic/template.h"
#include "tests/unit/scenarios/attempt.h"

static const char *rendered(struct attempt *attempt, const struct template *template,
                            uint64_t index)
{
    uint8_t *out = arena_allocate(&attempt->invocation.arena, template->max_bytes + 1, 1);
    size_t length =
        (size_t)(template_render(template, &(struct draw){index, index, index, NULL}, out) - out);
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
        "Users,2024\nid,name\n1,Zo\xc3\xab\n2,a b\n",
        "Report,Users\nYear,2024\n\nid,name\n1,Zo\xc3\xab\n2,a b\n",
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
        {"id,b\r1,\"\r\n\r\"\r3\r", "d.csv:5: the row has only 1"},
        {"id,b\n1,2\n\xef\xbb\xbfid,b\n", "d.csv:3: the header is repeated"},
        {"a,b\n1,2\n", "d.csv has no such column among its 2"},
        {"a,ib\n1,2\n", "the name of column 2 is close"},
        {"a,b\n1,2\n3,id\n4,5\n", "Line 3 has that name, but follows rows like it"},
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

static const char *warned(const struct attempt *attempt)
{
    return text_string(&attempt->invocation.warnings);
}

/* The body of request `index`, with this file as the data. */
static const char *body_from(struct attempt *attempt, const char *file, const char *body,
                             uint64_t index)
{
    file_write("d.csv", file);
    const struct scenario *scenario =
        attempt_accept(attempt, WORDS(URL, "--body", body, "--data", "d.csv"));
    return rendered(attempt, scenario->requests[0].body_template, index);
}

static void test_line_ends_inside_quotes_are_kept(void **state)
{
    static const char *const cells[] = {"a\r\nb", "a\rb", "a\nb\r\n"};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_string_equal(
            body_from(*state, "v\r\n\"a\r\nb\"\r\n\"a\rb\"\r\"a\nb\r\n\"\n", "${data:v}", i),
            cells[i]);
}

static void test_columns_by_number(void **state)
{
    static const struct {
        const char *file, *body, *first, *warning;
    } cases[] = {
        {"1,alice\n2,bob\n", "${data:1} ${data:2}", "1 alice", ""},
        {"1,alice\n2,bob\n", "${data:2} ${data:1}", "alice 1", ""},
        {"\r\n7;a,b;\r\n1;c;d\r\n", "${data:1} ${data:2}", "7 a,b", ""},
        {"7\n1\n", "${data:1}", "7", ""},
        {"1\n2\n", "${data:1}", "1", ""},
        {"sep=;\n1;a\n", "${data:1} ${data:2}", "1 a", ""},
        {"x\nx\n", "${data:1}", "x", ""},
        {"id,name\n1,alice\n", "${data:2}", "name",
         "d.csv:1: warning: this row looks like a header"},
        {"city,2024\nOslo,5\n", "${data:2024}", "5", ""},
        {"Sizes\nname,10\na,b\n", "${data:10}", "b", ""},
        {"0,1\na,b\n", "${data:1}", "b", "d.csv:1: warning: this row is taken for the header"},
        {"1,2\na,b\n", "${data:1}", "a", "d.csv:1: warning: this row is taken for the header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(body_from(*state, cases[i].file, cases[i].body, 0), cases[i].first);
        assert_contains(warned(*state), cases[i].warning);
        assert_int_equal(!*warned(*state), !*cases[i].warning);
    }
    file_write("d.csv", "a,b\n");
    assert_contains(attempt_refuse(*state, WORDS(URL, "--body", "${data:3}", "--data", "d.csv")),
                    "its columns are 1 to 2");
}

static void test_a_column_sent_as_written(void **state)
{
    file_write("d.csv", "p\n/a/b?c=1&d=%2F\ne f/\xc3\xab#\\\n");
    const struct template *path =
        attempt_accept(*state, WORDS("http://a/${raw:p}", "--data", "d.csv"))
            ->arms[0]
            .url.path_template;
    assert_string_equal(rendered(*state, path, 0), "/a/b?c=1&d=%2F");
    assert_string_equal(rendered(*state, path, 1), "/e%20f/%C3%AB%23%5C");
    assert_string_equal(warned(*state), "");
    path = attempt_accept(*state, WORDS("http://a/v1${raw:p}", "--data", "d.csv"))
               ->arms[0]
               .url.path_template;
    assert_string_equal(rendered(*state, path, 0), "/v1/a/b?c=1&d=%2F");
    attempt_accept(*state, WORDS("http://a/${data:p}", "--data", "d.csv"));
    assert_contains(warned(*state), "${raw:p} sends them as written");
    assert_string_equal(body_from(*state, "v\n\"1,2\"\n", "[${raw:v}]", 0), "[1,2]");
    file_write("d.csv", "p\n/a\nhttp://b/c\n");
    assert_contains(attempt_refuse(*state, WORDS("http://a/${raw:p}", "--data", "d.csv")),
                    "d.csv:3 has a whole URL");
}

static void test_a_cell_outside_quotes_is_one_json_value(void **state)
{
    static const char *const refused[] = {
        "1,\"admin\":true", "1}", "1 2", "007", "1,5", "abc", "TRUE", "[1", "", "NaN"};
    static const char *const accepted[] = {"-1.5e3", "true", "null", "{\"a\": [1, \"b\"]}",
                                           "123456789012345678901234567890"};
    char file[96];
    char body[96];
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        snprintf(file, sizeof file, "n\tv\ta\tb\n1\t2\t\t\n\n3\t%s\t\t\n", refused[i]);
        body_from(*state, file, "{\"v\":\"${data:v}\",\"n\":${data:n}}", 1);
        assert_contains(
            attempt_refuse(*state, WORDS(URL, "--body", "{\"v\":${data:v}}", "--data", "d.csv")),
            "the cell at d.csv:4 is not one JSON value");
    }
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        snprintf(file, sizeof file, "n\tv\n1\t%s\n", accepted[i]);
        snprintf(body, sizeof body, "[%s]", accepted[i]);
        assert_string_equal(body_from(*state, file, "[${data:v}]", 0), body);
    }
}

static void test_rows_that_may_not_be_data_are_named(void **state)
{
    const char *file = "id,price,note\n,$,\n1,5,\n2,6,\n,11,\n";
    body_from(*state, file, "${data:id}", 0);
    assert_contains(warned(*state), "d.csv: warning: column \"id\" is empty on lines 2, 5;");
    body_from(*state, file, "${data:price}", 0);
    assert_string_equal(warned(*state), "");
    body_from(*state, "a,b\n,1\n,1\n,1\n,1\n,1\n,1\n,1\n", "${data:a}", 0);
    assert_contains(warned(*state), "lines 2, 3, 4, 5, 6 and 2 more");
    assert_string_equal(body_from(*state, "Users,2024\nid,name\n1,a\n", "${data:id}", 0), "1");
    assert_contains(warned(*state),
                    "d.csv:2: warning: this row is taken for the header, so line 1");
}

static void test_no_message_quotes_a_file(void **state)
{
    static const char *const files[] = {
        "canary,token-canary\ncanary,canary\n",
        "canary\n",
        "token\n\"canary\" canary\n",
        "token\ncanary,canary\n",
        "token\n\"canary\ncanary\"\n",
        "canary://canary\n",
        "/canary POST canary\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        file_write("d.csv", files[i]);
        assert_null(
            strstr(attempt_refuse(*state, WORDS(URL, "-H", "A: ${data:token}", "--data", "d.csv")),
                   "canary"));
        assert_null(strstr(attempt_refuse(*state, WORDS(URL, "--urls", "d.csv")), "canary"));
    }
}

static void test_a_line_of_a_list_is_one_path(void **state)
{
    static const char *const refused[] = {
        "http://a/orders POST item=7",
        "/a HTTP/1.1",
        "/a http/1.1",
        "/a post",
        "/a PURGE",
        "GET /a",
        "/a 200",
        "/a?b=1 200",
        "/a\t5",
        "/a /b",
        "/a http://a/b",
        "/a item=7",
        "/a -H x",
        "/a <body.json",
        "/a {}",
        "/a Accept: x",
        "/a\u00a0b",
        "/a  b",
        "/a | b",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        char file[64];
        snprintf(file, sizeof file, "/first\r\n\r%s\n", refused[i]);
        file_write("u.txt", file);
        assert_contains(attempt_refuse(*state, WORDS(URL, "--urls", "u.txt")),
                        "u.txt:3: a line holds one URL or path");
    }
    static const char *const accepted[][3] = {
        {"/a\u00a0\n", "/a", ""},
        {"\u3000\u200b/a\u200b \u202f\r\n", "/a", ""},
        {"\u00a0\n\t/a\u00a0# POST\n", "/a", ""},
        {"/\u00e0#top\n", "/%C3%A0", ""},
        {"/annual report.pdf\n", "/annual%20report.pdf", "a space on line 1 is sent as %20"},
        {"/a;\n", "/a;", "at the end of line 1 is sent"},
    };
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        file_write("u.txt", accepted[i][0]);
        const struct scenario *scenario = attempt_accept(*state, WORDS(URL, "--urls", "u.txt"));
        assert_int_equal(scenario->urls->row_count, 1);
        assert_string_equal(rendered(*state, scenario->requests[0].path_template, 0),
                            accepted[i][1]);
        assert_contains(warned(*state), accepted[i][2]);
        assert_int_equal(!*warned(*state), !*accepted[i][2]);
    }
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
        cmocka_unit_test(test_line_ends_inside_quotes_are_kept),
        cmocka_unit_test(test_columns_by_number),
        cmocka_unit_test(test_a_column_sent_as_written),
        cmocka_unit_test(test_a_cell_outside_quotes_is_one_json_value),
        cmocka_unit_test(test_rows_that_may_not_be_data_are_named),
        cmocka_unit_test(test_no_message_quotes_a_file),
        cmocka_unit_test(test_a_line_of_a_list_is_one_path),
        cmocka_unit_test(test_bad_templates),
        cmocka_unit_test(test_a_value_is_escaped_for_its_place),
        cmocka_unit_test(test_a_variable_in_a_url),
        cmocka_unit_test(test_random_values_cover_their_range_independently),
        cmocka_unit_test(test_cases_share_a_file),
    };
    return cmocka_run_group_tests(tests, attempt_setup, attempt_teardown);
}
