#include "driver/meter/prometheus.h"
#include "scenarios/base/memory.h"
#include "tests/unit/unit.h"

static void every_way_to_write_a_series_is_read(void **state)
{
    (void)state;
    const char *pages[] = {
        "# HELP a 9\nab 9\na{x=\"} 9\"} 1.5 170000\r\na\t2e0\n9",
        "  \ta 1.5\n\n  a {x=\"\\\"}\",y=\"\\\\\",}2\n",
        "a 3.5 # {trace_id=\"9\"} 7 1700000000.5\n# EOF\n",
        "a{x=\"#\"} 3.5 1700000000 # {span=\"}\"} 7\na_created 9\n",
        ("\xef\xbb\xbf"
         "a 3.5"),
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        assert_near(prometheus_sum(pages[i], "a").sum, 3.5, 0);
}

static void a_series_without_a_number_spoils_the_sum(void **state)
{
    (void)state;
    const char *pages[] = {"", "a 1\na\n9", "a 1\na 1,5", "a 1\na NaN", "a{x=\"} 1\n", "a{x=\"\\"};
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        assert_true(isnan(prometheus_sum(pages[i], "a").sum));
}

static void each_cpu_counter_has_its_unit(void **state)
{
    (void)state;
    const char *pages[] = {
        "process_cpu_time_ns_total{application=\"shop\",} 2.5E9\n",
        "process_cpu_time_ns_total 2.5E9\nprocess_cpu_seconds_total 2.5\n",
        ("process_cpu_time_seconds_total{state=\"user\"} 2\n"
         "process_cpu_time_seconds_total{state=\"system\"} 0.5\n"),
    };
    struct usage usage;
    struct error why;
    unsigned series;
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        assert_true(prometheus_parse(pages[i], &usage, &series, &why));
        assert_near(usage.cpu_ns, 2.5e9, 0);
    }
    assert_false(prometheus_parse("process_cpu_time_ns_total -1\n", &usage, &series, &why));
    assert_contains(why.message, "process_cpu_time_ns_total is not");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_write_a_series_is_read),
        cmocka_unit_test(a_series_without_a_number_spoils_the_sum),
        cmocka_unit_test(each_cpu_counter_has_its_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
