#include "compare/report/write/html/axis.h"
#include "tests/unit/compare/judge/bench.h"
#include "tests/unit/compare/render.h"

#define HOSTILE "</pre></title><script>alert(\"&'\x1b\xff')</script>"

enum {
    DEPTH_MAX = 32
};

/* Returns what follows the attributes, each of which must be quoted. */
static const char *attributes_skip(const char *at)
{
    while (*at == ' ') {
        at += strcspn(at, "=<>");
        assert_true(at[0] == '=' && (at[1] == '\'' || at[1] == '"'));
        at += 2 + strcspn(at + 2, at[1] == '"' ? "\"<" : "'<");
        assert_true(*at == '\'' || *at == '"');
        at++;
    }
    return at;
}

static void assert_well_formed(const char *page)
{
    const char *open[DEPTH_MAX] = {0};
    size_t depth = 0;
    for (const char *at = strstr(page, "<html"); at; at = strchr(at, '<')) {
        bool closes = at[1] == '/';
        const char *name = at + 1 + closes;
        size_t length = strcspn(name, " />");
        at = attributes_skip(name + length);
        assert_true(*at == '>' || strncmp(at, "/>", 2) == 0);
        assert_in_range(depth, closes, DEPTH_MAX - 1);
        if (closes)
            assert_memory_equal(open[--depth], name, length);
        else if (*at == '>')
            open[depth++] = name;
    }
    assert_int_equal(depth, 0);
    for (const char *at = page; (at = strchr(at, '&')); at++)
        assert_int_equal(at[1], '#');
}

static const char *bench_page(struct bench *bench)
{
    static const char *const banned[] = {"nan",     "inf ", "inf%", "inf<", "(null)",
                                         "<script", "\x1b", "\xff", "src=", "url("};
    text_free(&bench->text);
    render(&bench->result, OUTPUT_HTML, &bench->text);
    const char *page = text_string(&bench->text);
    assert_well_formed(page);
    for (size_t i = 0; i < COUNT_OF(banned); i++)
        assert_null(strstr(page, banned[i]));
    return page;
}

static void a_regression_is_drawn_beyond_its_margin(void **state)
{
    bench_compare(*state, healthy, costlier(healthy, 1.12));
    const char *page = bench_page(*state);
    assert_contains(page, "regression</span><h1>11% less throughput, 12% more CPU");
    const char *row = strstr(page, "data-metric='cpu_per_request'");
    assert_contains(row, "<b>+12.0%</b><small>+11.5% to +12.4%");
    double margin = strtod(strstr(strstr(row, "class='margin'"), "x1='") + 4, NULL);
    double low = strtod(strstr(strstr(row, "class='interval'"), "x1='") + 4, NULL);
    assert_true(fabs((low - 50) / (margin - 50) - 11.5 / 5) < 0.02);
}

static void odd_results_make_whole_pages(void **state)
{
    struct bench *bench = *state;
    bench->result.command = "compare";
    assert_contains(bench_page(bench), "the worst of 0 cases");
    const struct behaviour odd[] = {healthy,
                                    {0, NAN, 0, {0, 0}, 0},
                                    {20000, 50000, 200000, {1, 1}, 0},
                                    {20000, 50000, 200000, {0, 0}, 0.5}};
    for (size_t i = 0; i < COUNT_OF(odd) * ARMS_MAX * 4; i++) {
        struct behaviour arm = odd[i / 4 / ARMS_MAX];
        size_t arms = 1 + i / 4 % ARMS_MAX;
        struct result_case *made = bench_begin(bench, arms);
        synthetic_rounds(&bench->result, i % 4, arms > 1 ? healthy : arm, arm, 0);
        bench_page(bench);
        made->ending = ENDING_INTERRUPTED;
        bench->result.is_rejudged = true;
        assert_contains(bench_page(bench), "incomplete");
        assert_contains(bench->text.bytes, "Judged again");
    }
}

static void others_words_stay_text(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_compare(bench, healthy, healthy);
    made->name = made->hypothesis = made->arms[0].start = bench->result.command_line = HOSTILE;
    pairs_add(&made->labels, &bench->result.arena, HOSTILE, HOSTILE);
    made->rounds[15].is_complete = false;
    made->rounds[15].arms[1].fate = FATE_CRASHED;
    made->rounds[15].arms[1].fate_detail = made->rounds[15].arms[1].log_tail = HOSTILE;
    assert_contains(bench_page(bench), "<pre>&#60;/pre&#62;");
}

static void a_sweep_is_drawn_by_rate_only_if_rates_differ(void **state)
{
    struct bench *bench = *state;
    struct result_case *first = bench_compare(bench, healthy, healthy);
    struct result_case *cases = arena_allocate(&bench->result.arena, 2, sizeof *cases);
    cases[0] = cases[1] = *first;
    bench->result.cases = cases;
    bench->result.case_count = 2;
    bench->result.planned_cases = 3;
    assert_contains(bench_page(bench), "throughput, by case");
    assert_contains(bench->text.bytes, "2 of 3 planned cases");
    cases[1].plan.rate /= 2;
    assert_contains(bench_page(bench), "throughput, by offered rate");
}

static void ticks_lie_on_their_axis(void **state)
{
    (void)state;
    static const double ends[][2] = {{0, 0}, {7, 7}, {0.001, 1}, {-3, 90}, {1e3, 1e12}, {NAN, 4}};
    for (size_t i = 0; i < 2 * COUNT_OF(ends); i++) {
        struct axis axis = {.kind = {AXIS_NS, .is_log = i % 2}};
        axis_include(&axis, ends[i / 2][0]);
        axis_include(&axis, ends[i / 2][1]);
        axis_choose_ticks(&axis);
        assert_in_range(axis.tick_count, 2, AXIS_TICKS_MAX);
        assert_true(axis.low <= axis.ticks[0] && axis.high >= ends[i / 2][1]);
        assert_true(axis.ticks[axis.tick_count - 1] <= axis.high);
    }
    assert_string_equal(axis_label(&(struct axis){.kind.unit = AXIS_NINES}, 3).text, "p99.9");
    assert_string_equal(axis_label(&(struct axis){.kind.unit = AXIS_NS}, 1.5e6).text, "1.5 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(a_regression_is_drawn_beyond_its_margin),
        bench_test(odd_results_make_whole_pages),
        bench_test(others_words_stay_text),
        bench_test(a_sweep_is_drawn_by_rate_only_if_rates_differ),
        cmocka_unit_test(ticks_lie_on_their_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
