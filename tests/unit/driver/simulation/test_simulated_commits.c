/* Bisections and histories of made-up commits, whose costs are known. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/study/assessment.h"
#include "compare/study/studies.h"
#include "scenarios/reader/arguments.h"
#include "tests/unit/driver/simulation/played.h"

enum {
    COMMITS_MAX = 20,
    CASES_MAX = 200
};

/* Commit 0 is the good one. A commit's id is its number, and it follows the one before it unless it
 * names its parents. It costs what all its ancestors add, and what it adds itself. */
struct made_commit {
    double adds, error_share;
    size_t parent, merged; /* each plus one; or 0 */
    bool is_broken;
};

struct repository {
    struct made_commit commits[COMMITS_MAX];
    uint64_t seed;
    struct arena arena;
    struct invocation invocation;
    struct result parts[CASES_MAX];
    size_t part_count;
    json_t *json; /* of the latest conclusion */
    enum verdict verdict;
};

static size_t parent_of(const struct repository *repository, size_t commit)
{
    return repository->commits[commit].parent ? repository->commits[commit].parent - 1 : commit - 1;
}

static struct model commit_model(const struct repository *repository, size_t commit)
{
    bool has[COMMITS_MAX] = {0};
    struct model model = steady;
    has[commit] = true;
    model.service_ns *= 4;
    for (size_t i = commit; i > 0; i--) {
        const struct made_commit *own = &repository->commits[i];
        if (!has[i])
            continue;
        has[parent_of(repository, i)] = true;
        has[own->merged ? own->merged - 1 : i] = true;
        model.service_ns *= 1 + own->adds;
        model.error_share += own->error_share;
    }
    return model;
}

static struct revision commit_revision(struct repository *repository, size_t commit)
{
    return (struct revision){.commit = arena_format(&repository->arena, "%zu", commit),
                             .committed = commit};
}

static size_t arm_commit(const struct scenario *scenario, size_t arm)
{
    return strtoul(scenario->arms[arm].revision.commit, NULL, 10);
}

static struct result *case_play(struct repository *repository, const struct scenario *scenario)
{
    struct simulation simulation = {.seed = repository->seed * CASES_MAX + repository->part_count};
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        simulation.models[arm] = commit_model(repository, arm_commit(scenario, arm));
    struct result *part = &repository->parts[repository->part_count++];
    simulation_run(&simulation, scenario, part);
    if (repository->commits[arm_commit(scenario, ARM_CANDIDATE)].is_broken) {
        part->cases->round_count = 0;
        struct round *round = result_add_round(part->cases, &part->arena);
        round->is_pilot = round->arms[ARM_CANDIDATE].has_failed_build = true;
        round->arms[ARM_CANDIDATE].fate = FATE_NOT_STARTED;
    }
    return part;
}

static void repository_conclude(struct repository *repository, const struct result *result)
{
    struct assessment assessment = assessment_make(result);
    json_decref(repository->json);
    repository->json = json_incref(json_object_get(assessment.conclusion.json, result->command));
    repository->verdict = assessment.conclusion.verdict;
    assessment_free(&assessment);
}

static void repository_clear(struct repository *repository)
{
    while (repository->part_count)
        result_free(&repository->parts[--repository->part_count]);
}

static void bisect(struct repository *repository, size_t count, size_t cases_max)
{
    struct arena *arena = &repository->arena;
    struct result result = {
        .command = "bisect",
        .cases = arena_allocate(arena, CASES_MAX, sizeof *result.cases),
        .range = {"0", arena_allocate(arena, count + 1, sizeof(struct commit)), count + 1}};
    for (size_t i = 0; i <= count; i++) {
        struct commit *commit = &result.range.commits[count - i];
        commit->revision = commit_revision(repository, i);
        if (i)
            strings_add(&commit->parents, arena,
                        commit_revision(repository, parent_of(repository, i)).commit);
        if (repository->commits[i].merged)
            strings_add(&commit->parents, arena,
                        commit_revision(repository, repository->commits[i].merged - 1).commit);
    }
    struct judgement judgements[CASES_MAX];
    struct study_state state = {repository->invocation.scenarios, &result,
                                .judgements = judgements};
    for (struct proposal next;
         result.case_count < cases_max && studies_find("bisect")->propose(&state, &next, arena);) {
        size_t index = result.case_count++;
        result.cases[index] = *case_play(repository, &next.scenario)->cases;
        result.cases[index].step = next.step;
        judgement_make(&judgements[index], &result, index);
    }
    repository_conclude(repository, &result);
    for (size_t i = 0; i < result.case_count; i++)
        judgement_free(&judgements[i]);
    repository_clear(repository);
}

/* The member `key` of each item of a list, with a space after each. */
static const char *listed(struct repository *repository, const char *list, const char *key)
{
    const char *words = "";
    json_t *items = json_object_get(repository->json, list);
    for (size_t i = 0; i < json_array_size(items); i++)
        words = arena_format(&repository->arena, "%s%s ", words,
                             json_string_value(json_object_get(json_array_get(items, i), key)));
    return words;
}

static void outcome_check(struct repository *repository, enum verdict verdict, const char *outcome,
                          const char *culprits)
{
    assert_string_equal(listed(repository, "culprits", "commit"), culprits);
    assert_string_equal(json_string_value(json_object_get(repository->json, "outcome")), outcome);
    assert_int_equal(repository->verdict, verdict);
}

static void test_a_step_is_found_wherever_it_is(void **state)
{
    struct repository *repository = *state;
    repository->commits[4].is_broken = true;
    for (size_t culprit = 1; culprit <= 8; culprit++) {
        if (culprit == 4 || culprit == 5)
            continue;
        repository->seed = culprit;
        repository->commits[culprit].adds = 0.1;
        bisect(repository, 8, CASES_MAX);
        outcome_check(repository, VERDICT_REGRESSION, "culprits",
                      arena_format(&repository->arena, "%zu ", culprit));
        assert_string_equal(listed(repository, "skipped", "commit"), "4 ");
        repository->commits[culprit].adds = 0;
    }
}

static void test_a_culprit_after_a_broken_commit_is_not_guessed(void **state)
{
    struct repository *repository = *state;
    repository->commits[4] = (struct made_commit){.is_broken = true};
    repository->commits[5].adds = 0.1;
    bisect(repository, 8, CASES_MAX);
    outcome_check(repository, VERDICT_INCONCLUSIVE, "undecided", "");
    assert_string_equal(listed(repository, "undecided", "from"), "3 ");
    assert_string_equal(listed(repository, "undecided", "to"), "5 ");
}

static void test_two_culprits_are_both_found(void **state)
{
    struct repository *repository = *state;
    repository->commits[3].adds = 0.3;
    repository->commits[10].adds = 0.1;
    bisect(repository, 12, CASES_MAX);
    outcome_check(repository, VERDICT_REGRESSION, "culprits", "3 10 ");
}

static void test_a_creep_blames_no_commit(void **state)
{
    struct repository *repository = *state;
    for (size_t i = 1; i <= 12; i++)
        repository->commits[i].adds = 0.012;
    bisect(repository, 12, CASES_MAX);
    outcome_check(repository, VERDICT_REGRESSION, "creep", "");
}

static void test_a_merge_leads_into_its_branch(void **state)
{
    struct repository *repository = *state;
    /* 2, 3 and 4 branch off from 1, and 6 merges them into 5. */
    repository->commits[5].parent = 1 + 1;
    repository->commits[6].merged = 4 + 1;
    repository->commits[3].adds = 0.1;
    bisect(repository, 7, CASES_MAX);
    outcome_check(repository, VERDICT_REGRESSION, "culprits", "3 ");
    repository->commits[3].adds = 0;
    repository->commits[6].adds = 0.1;
    bisect(repository, 7, CASES_MAX);
    outcome_check(repository, VERDICT_REGRESSION, "culprits", "6 ");
}

static void test_a_commit_that_fails_requests_is_found(void **state)
{
    struct repository *repository = *state;
    repository->commits[3].error_share = 0.2;
    bisect(repository, 5, CASES_MAX);
    outcome_check(repository, VERDICT_REGRESSION, "culprits", "3 ");
    assert_string_equal(listed(repository, "culprits", "metric"), "error_rate ");
}

static void test_no_regression_and_an_unfinished_search_blame_nobody(void **state)
{
    struct repository *repository = *state;
    bisect(repository, 8, CASES_MAX);
    outcome_check(repository, VERDICT_PASS, "no_regression", "");
    repository->commits[2].adds = 0.1;
    bisect(repository, 8, 2);
    outcome_check(repository, VERDICT_INCONCLUSIVE, "undecided", "");
    assert_memory_equal(listed(repository, "undecided", "to"), "4 ", 2);
    repository->commits[8].is_broken = true;
    bisect(repository, 8, CASES_MAX);
    outcome_check(repository, VERDICT_INVALID, "undecided", "");
}

/* `ends` has a baseline and a candidate for each comparison. Returns the last total of CPU. */
static double history(struct repository *repository, const size_t *ends, size_t count,
                      double margin)
{
    struct scenario scenario = *repository->invocation.scenarios;
    scenario.experiment.rounds = 6;
    struct scenario flagged = {.rules.gates[METRIC_CPU_PER_REQUEST] = {GATE_USER, margin}};
    struct invocation invocation = {.scenarios = &flagged};
    for (size_t i = 0; i < count; i += ARMS_MAX) {
        for (size_t arm = 0; arm < ARMS_MAX; arm++)
            scenario.arms[arm].revision = commit_revision(repository, ends[i + arm]);
        case_play(repository, &scenario);
        strings_add(&invocation.result_paths, &repository->arena, "file");
    }
    struct result joined;
    assert_true(studies_find("history")->combine(&joined, repository->parts, &invocation,
                                                 &(struct error){0}));
    repository_conclude(repository, &joined);
    result_free(&joined);
    repository_clear(repository);
    json_t *points = json_object_get(repository->json, "points");
    json_t *last = json_array_get(points, json_array_size(points) - 1);
    return json_number_value(
        json_object_get(json_object_get(last, "cumulative"), "cpu_per_request"));
}

static void test_small_changes_add_up_in_any_order(void **state)
{
    struct repository *repository = *state;
    size_t ends[24];
    for (size_t i = 0; i < 12; i++) {
        repository->commits[i + 1].adds = 0.01;
        ends[2 * i] = i * 5 % 12;
        ends[2 * i + 1] = ends[2 * i] + 1;
    }
    assert_true(fabs(history(repository, ends, COUNT_OF(ends), 0.05) - 0.127) < 0.03);
    assert_string_equal(listed(repository, "points", "commit"), "0 1 2 3 4 5 6 7 8 9 10 11 12 ");
    assert_int_equal(repository->verdict, VERDICT_REGRESSION);
    history(repository, ends, COUNT_OF(ends), 0.3);
    assert_int_equal(repository->verdict, VERDICT_PASS);
}

static void test_one_baseline_and_repeats_count_once(void **state)
{
    struct repository *repository = *state;
    repository->commits[1].adds = repository->commits[2].adds = 0.1;
    assert_true(fabs(history(repository, (size_t[]){0, 2, 0, 1, 0, 2, 1, 1}, 8, 0.3) - 0.21) <
                0.02);
    assert_string_equal(listed(repository, "points", "commit"), "0 1 2 ");
}

static void test_a_gap_keeps_a_gate_from_holding(void **state)
{
    struct repository *repository = *state;
    repository->commits[2].adds = 0.5;
    assert_true(fabs(history(repository, (size_t[]){2, 3, 0, 1}, 4, 0.05)) < 0.02);
    assert_string_equal(listed(repository, "points", "commit"), "0 1 2 3 ");
    assert_int_equal(repository->verdict, VERDICT_INCONCLUSIVE);
}

static void test_spans_that_overlap_are_not_added(void **state)
{
    struct repository *repository = *state;
    repository->commits[2].adds = 0.1;
    assert_true(fabs(history(repository, (size_t[]){1, 2, 0, 3}, 4, 0.15) - 0.1) < 0.03);
    assert_int_not_equal(repository->verdict, VERDICT_REGRESSION);
}

static int repository_create(void **state)
{
    struct repository *repository = *state = memory_allocate(1, sizeof *repository);
    const char *const words[] = {"abload", "compare", STARTED, "-c4", "-d200ms", "--warmup=0"};
    struct text message = {0};
    return invocation_read(&repository->invocation, COUNT_OF(words), words, &message) !=
           INVOCATION_READY;
}

static int repository_destroy(void **state)
{
    struct repository *repository = *state;
    repository_clear(repository);
    json_decref(repository->json);
    invocation_free(&repository->invocation);
    arena_free(&repository->arena);
    free(repository);
    return 0;
}

#define repository_test(test)                                                                      \
    cmocka_unit_test_setup_teardown(test, repository_create, repository_destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        repository_test(test_a_step_is_found_wherever_it_is),
        repository_test(test_a_culprit_after_a_broken_commit_is_not_guessed),
        repository_test(test_two_culprits_are_both_found),
        repository_test(test_a_creep_blames_no_commit),
        repository_test(test_a_merge_leads_into_its_branch),
        repository_test(test_a_commit_that_fails_requests_is_found),
        repository_test(test_no_regression_and_an_unfinished_search_blame_nobody),
        repository_test(test_small_changes_add_up_in_any_order),
        repository_test(test_one_baseline_and_repeats_count_once),
        repository_test(test_spans_that_overlap_are_not_added),
        repository_test(test_a_gap_keeps_a_gate_from_holding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
