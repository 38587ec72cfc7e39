/* The expected values are SciPy's (scipy.stats.t). */
#include "compare/judge/student.h"
#include "tests/unit/compare/judge/bench.h"

static void critical_values_match_scipy(void **state)
{
    (void)state;
    static const struct {
        double freedom, alpha, t;
    } rows[] = {
        {2, 0.4, 0.288675134594813},
        {2, 0.025, 4.30265272974946},
        {2, 0.0016666666666666668, 17.2771767000439},
        {2, 1e-06, 707.105720525934},
        {2, 1e-12, 707106.781185487},
        {3, 0.4, 0.27667066233269},
        {3, 0.025, 3.18244630528371},
        {3, 0.0016666666666666668, 8.57517245979814},
        {3, 1e-06, 103.299467780419},
        {3, 1e-12, 10331.1082442925},
        {7, 0.4, 0.263166861352023},
        {7, 0.025, 2.36462425159278},
        {7, 0.0016666666666666668, 4.35527501752372},
        {7, 1e-06, 14.2414696519814},
        {7, 1e-12, 104.021829262647},
        {15, 0.4, 0.257885300937261},
        {15, 0.025, 2.13144954555978},
        {15, 0.0016666666666666668, 3.48367687638968},
        {15, 1e-06, 7.46438494009637},
        {15, 1e-12, 20.6386073102161},
        {63, 0.4, 0.254419631247703},
        {63, 0.025, 1.99834054252074},
        {63, 0.0016666666666666668, 3.05124773944613},
        {63, 1e-06, 5.23720019887049},
        {63, 1e-12, 8.71751043756266},
        {1000, 0.4, 0.2534145158395},
        {1000, 0.025, 1.96233908082641},
        {1000, 0.0016666666666666668, 2.94227092512675},
        {1000, 1e-06, 4.78160862045835},
        {1000, 1e-12, 7.12422892531441},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_near(student_critical(rows[i].alpha, rows[i].freedom) / rows[i].t, 1, 1e-10);
}

static void paired_intervals_match_scipy(void **state)
{
    static const double baseline_ns[] = {50100, 49800, 51200, 50500, 49300, 50900, 50000, 49600};
    static const double candidate_ns[] = {52900, 52100, 54400, 52800, 52500, 53100, 53300, 51700};
    struct bench *bench = *state;
    bench_begin(bench, 2);
    for (size_t i = 0; i < COUNT_OF(baseline_ns); i++) {
        struct behaviour baseline = healthy;
        struct behaviour candidate = healthy;
        baseline.cpu_ns = baseline_ns[i];
        candidate.cpu_ns = candidate_ns[i];
        synthetic_round(&bench->result, baseline, candidate);
    }
    bench_judge(bench);
    /* The first look, with three gates: one-sided alphas of 0.005 / 3 and 0.005. */
    const struct metric_judgement *gated = &bench->judgement.metrics[METRIC_CPU_PER_REQUEST];
    assert_near(gated->change, 0.053280697880, 1e-9);
    assert_near(gated->low, 0.037792711774, 1e-9);
    assert_near(gated->high, 0.065892679103, 1e-9);
    assert_near(gated->arms[1].value / gated->arms[0].value - 1, gated->change, 1e-12);
    assert_near(gated->arms[0].min, 49300, 0);
    assert_near(gated->arms[0].median, 50050, 0);
    assert_near(gated->arms[0].max, 51200, 0);
    const struct metric_judgement *described = &bench->judgement.metrics[METRIC_CPU_TOTAL];
    assert_near(described->low, 0.044843291321, 1e-9);
    assert_near(described->high, 0.061786238894, 1e-9);
    assert_true(isnan(described->margin));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_scipy),
        bench_test(paired_intervals_match_scipy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
