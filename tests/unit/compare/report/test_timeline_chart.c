#include "compare/report/content/content.h"
#include "tests/unit/compare/judge/bench.h"

enum {
    MOMENTS = 3
};

static const struct block *block_find(const struct block *parent, const char *title)
{
    for (const struct block *block = parent->first; block; block = block->next)
        if (block->title && strcmp(block->title, title) == 0)
            return block;
    fail_msg("no block is titled %s", title);
    return parent;
}

/* Three moments of 100 ms hold 100 successes each. Checks the rates that are drawn for them. */
static void rates_expect(struct bench *bench, uint64_t turn_ms, size_t count, double last_rate,
                         double last_at_ms)
{
    struct moment moments[MOMENTS] = {{.ok = 100}, {.ok = 100}, {.ok = 100}};
    bench_begin(bench, 1);
    synthetic_round(&bench->result, healthy, healthy);
    struct sample *sample = synthetic_at(&bench->result, 0, 0, PHASE_SATURATION);
    sample->timeline = moments;
    sample->moment_count = MOMENTS;
    sample->moment_ns = 100 * NS_PER_MS;
    sample->measured_ns = turn_ms * NS_PER_MS;

    struct assessment assessment = assessment_make(&bench->result);
    struct report report;
    content_make(&report, &assessment);
    const struct chart_series *rates =
        block_find(block_find(&report.answer, "Over time"), "throughput at saturation")
            ->chart.series;
    assert_int_equal(rates->count, count + 1); /* one more ends the line */
    for (size_t i = 0; i < count; i++)
        assert_near(rates->points[i].y, i + 1 < count ? 1000 : last_rate, 1e-6);
    assert_near(rates->points[count - 1].x, last_at_ms * NS_PER_MS, 1);
    arena_free(&report.arena);
    assessment_free(&assessment);
}

static void the_last_moment_ends_with_the_turn(void **state)
{
    rates_expect(*state, 280, MOMENTS, 1250, 240);
}

static void a_wait_for_late_replies_does_not_stretch_it(void **state)
{
    rates_expect(*state, 900, MOMENTS, 1000, 250);
}

static void under_half_a_moment_gives_no_rate(void **state)
{
    rates_expect(*state, 240, MOMENTS - 1, 1000, 150);
}

static void no_earlier_moment_is_cut_short(void **state)
{
    rates_expect(*state, 160, MOMENTS - 1, 1000, 150);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(the_last_moment_ends_with_the_turn),
        bench_test(a_wait_for_late_replies_does_not_stretch_it),
        bench_test(under_half_a_moment_gives_no_rate),
        bench_test(no_earlier_moment_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
