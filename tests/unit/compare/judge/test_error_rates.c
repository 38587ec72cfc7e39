/* The whole sequential procedure on seeded noise: how often is its verdict wrong? */
#include "compare/judge/interval.h"
#include "compare/judge/look.h"
#include "tests/unit/compare/judge/bench.h"
#include "tests/unit/compare/judge/dice.h"

/* The release build counts the errors. A sanitizer needs only to see every path. */
enum {
#ifdef __SANITIZE_ADDRESS__
    TRIALS = 40,
#else
    TRIALS = 200,
#endif
    WRONG_MAX = TRIALS / 20 /* the promised 5% */
};

enum noise {
    NOISE_NORMAL,
    NOISE_HEAVY_TAILED,
    NOISE_BIMODAL,
    NOISE_COUNT
};

/* The factor by which one start of a server is off: about 1%. */
static double start_offset(struct dice *dice, enum noise noise)
{
    double offset = 0.01 * normal(dice);
    if (noise == NOISE_HEAVY_TAILED)
        offset /= sqrt(-log(uniform(dice) * uniform(dice)) / 2); /* t with 4 degrees of freedom */
    if (noise == NOISE_BIMODAL && uniform(dice) < 0.2)
        offset += 0.04;
    return exp(offset);
}

struct trial {
    enum noise noise;
    double cpu_factor;
    double burst_chance[ARMS_MAX]; /* that a round loses 2% of its requests at saturation */
};

struct verdicts {
    unsigned count[VERDICT_REGRESSION + 1];
};

static struct verdicts simulate_among(struct bench *bench, struct trial trial, uint32_t cases,
                                      uint64_t first_seed)
{
    struct verdicts verdicts = {0};
    for (uint64_t seed = first_seed; seed < first_seed + TRIALS; seed++) {
        struct dice dice = {random_at(trial.noise, seed), 0};
        struct result_case *made = bench_begin(bench, 2);
        bench->result.planned_cases = cases;
        made->rules.gates[METRIC_THROUGHPUT].margin = 0.02;
        made->rules.gates[METRIC_CPU_PER_REQUEST].margin = 0.02;
        do {
            double drift = exp(0.2 * normal(&dice));
            struct behaviour arms[ARMS_MAX];
            for (size_t arm = 0; arm < ARMS_MAX; arm++) {
                arms[arm] = costlier(healthy, drift * start_offset(&dice, trial.noise));
                arms[arm].refused[0] = uniform(&dice) < trial.burst_chance[arm] ? 0.02 : 0;
            }
            arms[ARM_CANDIDATE].cpu_ns *= trial.cpu_factor;
            synthetic_round(&bench->result, arms[0], arms[1]);
        } while (!verdict_is_reached(&bench->result, 0));
        made->ending = ENDING_DECIDED;
        verdicts.count[verdict_of(&bench->result)]++;
    }
    return verdicts;
}

static struct verdicts simulate(struct bench *bench, struct trial trial)
{
    return simulate_among(bench, trial, 1, 0);
}

/* Every case sits at the margin. Each false regression is counted as a sweep of its own. */
static void a_sweep_shares_the_chance_of_a_false_regression(void **state)
{
    const uint32_t cases = 8;
    unsigned wrong = 0;
    for (uint64_t i = 0; i < cases; i++)
        wrong += simulate_among(*state, (struct trial){NOISE_NORMAL, 1.02, {0}}, cases, i * TRIALS)
                     .count[VERDICT_REGRESSION];
    assert_in_range(wrong, 0, WRONG_MAX);
    struct verdicts real =
        simulate_among(*state, (struct trial){NOISE_NORMAL, 1.05, {0}}, cases, 0);
    assert_in_range(real.count[VERDICT_REGRESSION], TRIALS - WRONG_MAX, TRIALS);
}

static void identical_servers_pass(void **state)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct verdicts verdicts = simulate(*state, (struct trial){noise, 1, {0}});
        assert_int_equal(verdicts.count[VERDICT_REGRESSION], 0);
        assert_in_range(verdicts.count[VERDICT_PASS], TRIALS - WRONG_MAX, TRIALS);
    }
}

static void a_change_at_the_margin_is_seldom_called_either_way(void **state)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct verdicts verdicts = simulate(*state, (struct trial){noise, 1.02, {0}});
        assert_in_range(verdicts.count[VERDICT_REGRESSION], 0, WRONG_MAX);
        assert_in_range(verdicts.count[VERDICT_PASS], 0, WRONG_MAX);
    }
}

static void a_change_beyond_the_margin_is_caught(void **state)
{
    for (enum noise noise = 0; noise < NOISE_COUNT; noise++) {
        struct verdicts verdicts = simulate(*state, (struct trial){noise, 1.05, {0}});
        assert_int_equal(verdicts.count[VERDICT_PASS], 0);
        assert_in_range(verdicts.count[VERDICT_REGRESSION], TRIALS - WRONG_MAX, TRIALS);
    }
}

/* What one start of the candidate alone adds to the logarithm of its CPU. The mean is zero. */
typedef double skewed_noise(struct dice *dice);

static double exponential(struct dice *dice)
{
    return 0.02 * (-log(uniform(dice)) - 1);
}

static double log_normal(struct dice *dice)
{
    return 0.03 * (exp(0.5 * normal(dice)) - exp(0.125));
}

static double one_bad_start_in_five(struct dice *dice)
{
    return 0.01 * normal(dice) + 0.1 * ((uniform(dice) < 0.2) - 0.2);
}

/* One gate alone, which is quick enough for thousands. Other gates could only take passes away. */
static bool passes_at_the_margin(struct bench *bench, skewed_noise *noise, uint64_t seed)
{
    struct dice dice = {seed, 0};
    const struct result_case *made = bench_begin(bench, 2);
    double differences[ROUNDS_MAX];
    for (size_t rounds = 1; rounds <= ROUNDS_MAX; rounds++) {
        differences[rounds - 1] = log(1.0501) + noise(&dice);
        struct look look = look_after(made, rounds);
        struct estimate estimate = {
            .mean = mean_of(differences, rounds), .differences = differences, .is_log = true};
        struct metric_judgement judged = {.metric = METRIC_CPU_PER_REQUEST, .is_gated = true};
        if (look.may_pass)
            interval_judge(&estimate, 0.05,
                           (struct alphas){.regression = 1e-9, .pass = 0.05 * look.weight},
                           &judged);
        if (judged.verdict == METRIC_WITHIN_MARGIN)
            return true;
    }
    return false;
}

static void skewed_noise_seldom_passes_a_change_past_the_margin(void **state)
{
    static skewed_noise *const noises[] = {exponential, log_normal, one_bad_start_in_five};
    const unsigned trials = 2000;
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        unsigned passes = 0;
        for (uint64_t seed = 0; seed < trials; seed++)
            passes += passes_at_the_margin(*state, noises[i], random_at(i, seed));
        print_message("skewed noise %zu: %u false passes in %u\n", i, passes, trials);
        assert_in_range(passes, 0, trials / 20);
    }
}

static void bursts_of_errors_count_by_round(void **state)
{
    struct verdicts shared = simulate(*state, (struct trial){NOISE_NORMAL, 1, {0.2, 0.2}});
    assert_in_range(shared.count[VERDICT_REGRESSION], 0, WRONG_MAX);
    assert_in_range(shared.count[VERDICT_INVALID], 0, WRONG_MAX);
    struct verdicts own = simulate(*state, (struct trial){NOISE_NORMAL, 1, {0, 0.4}});
    assert_int_equal(own.count[VERDICT_PASS], 0);
    assert_in_range(own.count[VERDICT_REGRESSION], TRIALS - WRONG_MAX, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(identical_servers_pass),
        bench_test(a_change_at_the_margin_is_seldom_called_either_way),
        bench_test(a_change_beyond_the_margin_is_caught),
        bench_test(a_sweep_shares_the_chance_of_a_false_regression),
        bench_test(skewed_noise_seldom_passes_a_change_past_the_margin),
        bench_test(bursts_of_errors_count_by_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
