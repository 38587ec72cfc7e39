/* A result and its judgement, which cmocka sets up and frees around each test. */
#pragma once

#include <stdlib.h>

#include "tests/unit/compare/judge/synthetic.h"

struct bench {
    struct result result;
    struct judgement judgement;
    struct text text;
};

#define bench_test(test) cmocka_unit_test_setup_teardown(test, bench_create, bench_destroy)

static inline int bench_create(void **state)
{
    *state = memory_allocate(1, sizeof(struct bench));
    return 0;
}

static inline int bench_destroy(void **state)
{
    struct bench *bench = *state;
    judgement_free(&bench->judgement);
    result_free(&bench->result);
    text_free(&bench->text);
    free(bench);
    return 0;
}

static inline struct result_case *bench_begin(struct bench *bench, size_t arm_count)
{
    result_free(&bench->result);
    return synthetic_begin(&bench->result, arm_count);
}

/* Sixteen quiet rounds. */
static inline struct result_case *bench_compare(struct bench *bench, struct behaviour baseline,
                                                struct behaviour candidate)
{
    struct result_case *made = bench_begin(bench, 2);
    synthetic_rounds(&bench->result, 16, baseline, candidate, 0.005);
    return made;
}

static inline enum verdict bench_judge(struct bench *bench)
{
    judgement_free(&bench->judgement);
    judgement_make(&bench->judgement, &bench->result, 0);
    assert_int_equal(verdict_of(&bench->result), bench->judgement.verdict);
    return bench->judgement.verdict;
}

/* The name of the rule that gives the verdict. */
static inline const char *bench_rule(struct bench *bench)
{
    bench_judge(bench);
    return bench->judgement.rule;
}

/* Changes one arm's sample in every round. */
static inline void bench_alter(struct bench *bench, size_t arm, enum phase phase,
                               void (*alter)(struct sample *))
{
    for (size_t i = 0; i < bench->result.cases->round_count; i++)
        alter(synthetic_at(&bench->result, i, arm, phase));
}

/* The codes of the findings, each followed by a space. */
static inline const char *bench_findings(struct bench *bench)
{
    bench_judge(bench);
    text_free(&bench->text);
    for (size_t i = 0; i < bench->judgement.finding_count; i++)
        text_format(&bench->text, "%s ", bench->judgement.findings[i].code);
    return text_string(&bench->text);
}

static inline void saturate_driver(struct sample *sample)
{
    sample->counts.driver_busy_ns = NS_PER_S / 100 * 95;
}

static inline void grow_backlog(struct sample *sample)
{
    for (uint64_t i = 0; i < QUARTERS; i++)
        sample->counts.latency_floor_ns[i] = (1 + 30 * i) * NS_PER_MS;
}

static inline void lose_cpu(struct sample *sample)
{
    sample->usage.cpu_ns = NAN;
}
