#include "scenarios/base/units.h"
#include "scenarios/cpus.h"
#include "scenarios/url.h"
#include "tests/unit/unit.h"

static void quantities_are_read_exactly(void **state)
{
    (void)state;
    struct error error;
    uint64_t value = 0;
    double fraction = 0;
    assert_true(units_parse_time("1.5 s", &value, &error) && value == 1500 * NS_PER_MS);
    assert_true(units_parse_time("30S", &value, &error) && value == 30 * NS_PER_S);
    assert_true(units_parse_time("2", &value, &error) && value == 2 * NS_PER_S);
    assert_true(units_parse_count("10_000", &value, &error) && value == 10000);
    assert_true(units_parse_count("1.1k", &value, &error) && value == 1100);
    assert_true(units_parse_count("9007199254740991", &value, &error) && value == 9007199254740991);
    assert_true(units_parse_size("64KiB", &value, &error) && value == 65536);
    assert_true(units_parse_fraction("0.1pp", &fraction, &error));
    assert_near(fraction, 0.001, 1e-15);
    assert_false(units_parse_fraction("0.05", &fraction, &error));
    assert_false(units_parse_time("9999999999999h", &value, &error));
    const char *const wrong[] = {"", "-1", "1.5", "nan", "0x10", "1,000", "5m", "1..", "_1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(units_parse_count(wrong[i], &value, &error));
}

static void quantities_print_three_digits(void **state)
{
    (void)state;
    assert_string_equal(units_time(96249).text, "96.2 us");
    assert_string_equal(units_time(999600).text, "1.00 ms");
    assert_string_equal(units_time(NAN).text, "-");
    assert_string_equal(units_number(14321).text, "14.3k");
    assert_string_equal(units_size(-12e6).text, "-12.0 MB");
    assert_string_equal(units_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void cpu_lists_round_trip(void **state)
{
    (void)state;
    struct cpus cpus;
    struct error error;
    struct text text = {0};
    assert_true(cpus_parse(&cpus, "1023, 0-3,63,64\n", &error));
    cpus_format(&cpus, &text);
    assert_string_equal(text_string(&text), "0-3,63-64,1023");
    assert_int_equal(cpus_nth(&cpus, 7 + 4), 63);
    const char *const wrong[] = {"", "3-1", "1,", "1024", "-1", "1 2"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(cpus_parse(&cpus, wrong[i], &error));
    text_free(&text);
}

static void urls_are_taken_apart(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct error error;
    struct url url;
    assert_true(url_parse(&url, "HTTPS://me:p%40ss@[::1]:443?q=a b%#top", &arena, &error));
    assert_string_equal(url.host, "::1");
    assert_string_equal(url.userinfo, "me:p@ss");
    assert_string_equal(url_public(&url, &arena), "https://[::1]/?q=a%20b%25");
    assert_true(url_parse(&url, "http://localhost:${PORT}", &arena, &error));
    assert_string_equal(url_public(&url, &arena), "http://localhost:${PORT}/");
    assert_string_equal(url_authority(&url, 81, &arena), "localhost:81");
    const char *const wrong[] = {"http://",    "http://a:0",     "http://a:65536", "ftp://a",
                                 "http://::1", "http://a/\r\nb", "localhost:80"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(url_parse(&url, wrong[i], &arena, &error));
    assert_contains(error.message, "did you mean http://localhost:80?");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_read_exactly),
        cmocka_unit_test(quantities_print_three_digits),
        cmocka_unit_test(cpu_lists_round_trip),
        cmocka_unit_test(urls_are_taken_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
