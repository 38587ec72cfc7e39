/* Making the candidate worse never moves a verdict toward pass. */
#include "tests/unit/compare/judge/bench.h"
#include "tests/unit/compare/judge/dice.h"

enum {
    SEEDS = 3000,
    HARMS_IN_A_ROW = 3
};

static double pick(struct dice *dice, double a, double b, double c)
{
    return (double[]){a, b, c}[below(dice, 3)];
}

/* A comparison near enough to its margins that any verdict may come of it. */
static void comparison_invent(struct bench *bench, struct dice *dice)
{
    struct result_case *made = bench_begin(bench, 2);
    size_t rounds = 1 + below(dice, 24);
    made->plan.rounds = below(dice, 2) ? (uint32_t)rounds : 0;
    made->ending = made->plan.rounds ? ENDING_DECIDED : ENDING_MAX_TIME;
    if (below(dice, 4) == 0)
        made->rules.gates[below(dice, METRIC_LATENCY_P90)] = (struct gate){GATE_USER, 0.05};
    struct behaviour candidate = costlier(healthy, pick(dice, 0.98, 1, 1.04));
    candidate.cpu_ns *= pick(dice, 1, 1, 1 + 0.15 * uniform(dice));
    candidate.replies_per_second *= pick(dice, 1, 1, 1 - 0.15 * uniform(dice));
    double noise = pick(dice, 0.002, 0.01, 0.05);
    for (size_t i = 0; i < rounds; i++)
        synthetic_round(&bench->result, healthy, costlier(candidate, exp(noise * normal(dice))));
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        if (below(dice, 3) == 0)
            bench_alter(bench, arm, PHASE_SATURATION, saturate_driver);
}

static void fail_some(struct sample *sample, double share)
{
    struct outcomes *outcomes = &sample->counts.outcomes;
    uint64_t count = (uint64_t)(share * (double)outcomes->ok);
    outcomes->ok -= count;
    outcomes->errors[ERROR_STATUS] += count;
    sample->statuses->ok = outcomes->ok;
    sample->requests->outcomes = *outcomes;
}

static void add_cpu(struct sample *sample, double share)
{
    sample->usage.cpu_ns *= 1 + share;
}

static void slow_down(struct sample *sample, double share)
{
    sample->measured_ns += (uint64_t)(share * (double)sample->measured_ns);
}

static void lose_meter(struct sample *sample, double share)
{
    (void)share;
    lose_cpu(sample);
}

static void harm_rounds(struct bench *bench, size_t from, size_t to,
                        void (*harm)(struct sample *, double), double share)
{
    for (size_t i = from; i < to; i++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            harm(synthetic_at(&bench->result, i, ARM_CANDIDATE, phase), share);
}

/* Returns whether evidence was lost. A regression then may no longer be provable, but what did
 * not pass must still not pass. */
static bool harm_apply(struct bench *bench, struct dice *dice)
{
    struct result_case *made = bench->result.cases;
    size_t count = made->round_count, one = below(dice, count);
    double share = pick(dice, 0.001, 0.03, 0.9) * uniform(dice);
    switch (below(dice, 9)) {
    case 0:
        harm_rounds(bench, 0, count, fail_some, share);
        return false;
    case 1:
        harm_rounds(bench, one, one + 1, fail_some, 0.2 + 0.7 * share);
        return false;
    case 2:
        harm_rounds(bench, 0, count, add_cpu, share);
        return false;
    case 3:
        harm_rounds(bench, 0, count, slow_down, share);
        return false;
    case 4:
        made->rounds[one].arms[ARM_CANDIDATE].fate = FATE_CRASHED;
        return false;
    case 5:
        harm_rounds(bench, one, one + 1, add_cpu, 3 + share);
        return true;
    case 6:
        harm_rounds(bench, 0, count, lose_meter, 0);
        return true;
    case 7:
        harm_rounds(bench, one, one + 1, lose_meter, 0);
        return true;
    default:
        made->rounds[one].is_complete = false;
        return true;
    }
}

/* Invalid and inconclusive are equally far from a pass. */
static int distance_from_pass(enum verdict verdict)
{
    return verdict == VERDICT_PASS ? 0 : verdict == VERDICT_REGRESSION ? 2 : 1;
}

static void harm_never_helps(void **state)
{
    struct bench *bench = *state;
    unsigned seen[VERDICT_REGRESSION + 1] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = {random_at(1, seed), 0};
        comparison_invent(bench, &dice);
        enum verdict before = verdict_of(&bench->result);
        seen[before]++;
        for (int step = 0; step < HARMS_IN_A_ROW; step++) {
            const char *rule = bench_rule(bench);
            bool loses_evidence = harm_apply(bench, &dice);
            enum verdict after = verdict_of(&bench->result);
            int least = distance_from_pass(before);
            if (distance_from_pass(after) < (loses_evidence && least > 1 ? 1 : least))
                fail_msg("seed %d, step %d: from %s to %s", (int)seed, step, rule,
                         bench_rule(bench));
            before = after;
        }
    }
    assert_true(seen[VERDICT_PASS] > SEEDS / 10 && seen[VERDICT_INCONCLUSIVE] > SEEDS / 10 &&
                seen[VERDICT_REGRESSION] > SEEDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {bench_test(harm_never_helps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
