#include "tests/unit/compare/judge/bench.h"
#include "tests/unit/compare/render.h"

static void a_comparison_has_what_a_log_needs(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, costlier(healthy, 1.12));
    made->hypothesis = "The cache\ncosts nothing.\n";
    pairs_add(&made->held_fixed, &bench->result.arena, "protocol", "h1");
    bench->result.command_line = "abload compare shop.yaml";
    render(&bench->result, OUTPUT_MARKDOWN, &bench->text);
    const char *text = bench->text.bytes;
    assert_ptr_equal(strstr(text, "## REGRESSION: checkout\n"), text);
    assert_contains(text, "**Hypothesis:** The cache costs nothing.\n");
    assert_contains(text, "| 50.0 us | 56.0 us | +12.0% | +11.5% to +12.4% | 5% | REGRESSION |\n");
    assert_contains(text, " | 55.7 us | 56.0 us | 56.3 us |\n");
    assert_contains(text, "| error rate | 0% | 0% | 0% | 0% | 0% | 0% |\n");
    assert_contains(text, "**Held fixed**\n\n```text\nprotocol=h1\n```\n");
    assert_contains(text, "**Next:** ");
    assert_contains(text, "```sh\nabload compare shop.yaml\n```\n");
}

static void a_rejudged_result_says_so(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, healthy);
    for (size_t i = 0; i < 4; i++) {
        bench->result.is_rejudged = i >= 2;
        render(&bench->result, i % 2 ? OUTPUT_TEXT : OUTPUT_MARKDOWN, &bench->text);
        assert_int_equal(strstr(bench->text.bytes, "Judged again") != NULL, i >= 2);
        text_free(&bench->text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(a_comparison_has_what_a_log_needs),
        bench_test(a_rejudged_result_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
