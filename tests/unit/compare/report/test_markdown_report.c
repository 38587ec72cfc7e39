#include "compare/report/markdown/markup.h"
#include "compare/report/text/drawing.h"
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
    assert_contains(text, "| CPU per request | candidate | 55.7 us | 56.0 us | 56.3 us |\n");
    assert_contains(text, "| error rate | baseline | 0% | 0% | 0% |\n");
    assert_contains(text, "**Held fixed**\n\n```text\nprotocol=h1\n```\n");
    assert_contains(text, "**Next:** ");
    assert_contains(text, "```sh\nabload compare shop.yaml\n```\n");
}

static void foreign_text_stays_text(void **state)
{
    static const char *const cases[][2] = {
        {"<b>&", "&lt;b&gt;&amp;"},
        {"a|b\\|", "a\\|b\\\\\\|"},
        {"[x](y) *a* _b_ c_d `e`", "\\[x\\](y) \\*a\\* \\_b\\_ c_d \\`e\\`"},
        {"@team #12", "@&#8203;team \\#&#8203;12"},
        {"http://a www.b", "http:&#8203;//a www.&#8203;b"},
        {"a\n\n---\x1b", "a ---\\\\x1b"},
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        markdown_add(&bench->text, cases[i][0]);
        assert_string_equal(bench->text.bytes, cases[i][1]);
        text_free(&bench->text);
    }
    markdown_fence(&bench->text, "text", "````\r\n<b>");
    assert_string_equal(bench->text.bytes, "\n`````text\n````\n<b>\n`````\n");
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

static void intervals_are_drawn_with_worse_to_the_right(void **state)
{
    struct bench *bench = *state;
    bench->judgement.metrics[METRIC_THROUGHPUT] =
        (struct metric_judgement){.is_gated = true,
                                  .verdict = METRIC_REGRESSION,
                                  .margin = 0.05,
                                  .low = -0.08,
                                  .change = -0.07,
                                  .high = -0.0501};
    drawing_write_intervals(&bench->judgement, &bench->text);
    assert_contains(bench->text.bytes, " :         |[--*-]\n");
}

static void a_histogram_holds_every_request(void **state)
{
    struct bench *bench = *state;
    struct bin bins[2];
    struct distribution times = {.bins = bins};
    synthetic_record(&times, 150000, 75);
    synthetic_record(&times, 700000, 25);
    drawing_write_histogram(&times, &bench->text);
    assert_contains(bench->text.bytes, " 100 us to  200 us      75%  ####");
    assert_contains(bench->text.bytes, " 200 us to  500 us       0%\n");
    assert_contains(bench->text.bytes, " 500 us to 1.00 ms      25%  #############\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(a_comparison_has_what_a_log_needs),
        bench_test(foreign_text_stays_text),
        bench_test(a_rejudged_result_says_so),
        bench_test(intervals_are_drawn_with_worse_to_the_right),
        bench_test(a_histogram_holds_every_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
