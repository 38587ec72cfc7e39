/* The table of studies, and the conclusion of a sweep. */
#include <stdlib.h>

#include "compare/result/record.h"
#include "compare/study/assessment.h"
#include "compare/study/studies.h"
#include "tests/unit/compare/judge/synthetic.h"

static void a_sweep_tallies_its_cases_and_shows_where_the_arms_part(void **state)
{
    (void)state;
    static const char *const rates[] = {"3000", "2000", "1000"};
    struct result results[3];
    struct result_case cases[3];
    for (size_t i = 0; i < 3; i++) {
        struct behaviour candidate = costlier(healthy, i == 0 ? 1.5 : 1);
        candidate.latency_ns *= i < 2 ? 2 : 1;
        struct result_case *made = synthetic_begin(&results[i], 2);
        made->plan.rate = strtod(rates[i], NULL);
        made->scenario = "shop [eu]";
        pairs_add(&made->params, &results[i].arena, "rate", rates[i]);
        synthetic_rounds(&results[i], 16, healthy, candidate, 0.005);
        cases[i] = *made;
    }
    struct result sweep = {.command = "compare", .cases = cases, .case_count = 3};
    struct assessment assessment = assessment_make(&sweep);
    const struct conclusion *made = &assessment.conclusion;
    assert_int_equal(made->verdict, VERDICT_REGRESSION);
    assert_contains(made->headline, "the worst of 3 cases (1 regression, 2 pass)");
    assert_int_equal(made->notes.count, 1);
    assert_contains(made->notes.items[0], "shop [eu]: the arms part at 2.00k/s (");
    assert_contains(json_string_value(json_object_get(made->json, "loads")),
                    "no difference was shown at 1.00k/s.\n");
    assessment_free(&assessment);
    for (size_t i = 0; i < 3; i++)
        result_free(&results[i]);
}

static void assert_run_refused_as(const char *command, const char *cause)
{
    struct result result;
    synthetic_begin(&result, 1);
    result.command = command;
    json_t *json = result_to_json(&result);
    char *bytes = json_dumps(json, 0);
    result_free(&result);
    struct error error;
    assert_false(studies_read_result(&result, bytes, strlen(bytes), &error));
    assert_contains(error.message, cause);
    free(bytes);
    json_decref(json);
}

static void a_result_that_no_study_could_have_made_is_refused(void **state)
{
    (void)state;
    assert_run_refused_as("walk", "damaged result: the command is not run, compare, ");
    assert_run_refused_as("diff", "case 1 has the wrong number of arms for \"diff\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_tallies_its_cases_and_shows_where_the_arms_part),
        cmocka_unit_test(a_result_that_no_study_could_have_made_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
