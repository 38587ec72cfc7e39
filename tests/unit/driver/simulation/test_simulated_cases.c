/* The pilot, the rounds and the slicing, on simulated servers whose truth is known. */
#include "tests/unit/driver/simulation/played.h"

#include "scenarios/reader/arguments.h"

static void the_plan_follows_from_what_the_pilot_sees(void **state)
{
    struct simulation simulation = both(steady);
    const struct played *played = play(state, simulation, "compare", STARTED);
    assert_string_equal(played->rule, "gates_hold");
    assert_int_equal(played->judgement.rounds, 16);
    assert_int_equal(played->machine.servers[ARM_CANDIDATE].starts, 17);
    assert_near(played->judgement.arms[ARM_BASELINE].throughput, 2000, 20);
    assert_near(played->judgement.arms[ARM_BASELINE].cpu_per_request_ns, 500e3, 5e3);
    assert_near(played->plan->rate, 1000, 30);
    assert_near(played->plan->pilot[ARM_BASELINE].latency_ns, 64 * 500e3, 6e6);
    assert_near((double)played->plan->phases[PHASE_SATURATION].slice_ns,
                4 * played->plan->pilot[ARM_BASELINE].latency_ns, 3e6);
    assert_int_equal(played->plan->phases[PHASE_EQUAL_LOAD].slice_ns, 20 * NS_PER_MS);
    assert_int_equal(played->plan->turns, TURNS_SLICED);
    assert_false(played->plan->pause_resting);
}

static void the_printed_plan_is_the_load_that_both_arms_get(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].service_ns *= 1.3;
    const struct played *played = play(state, simulation, "compare", STARTED, "-c", "8");
    const struct plan *plan = played->plan;
    const struct phase_plan *phase = &plan->phases[PHASE_EQUAL_LOAD];
    for (size_t i = 0; i < played->result.cases->round_count; i++) {
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            const struct sample *sample =
                &played->result.cases->rounds[i].arms[arm].phases[PHASE_EQUAL_LOAD];
            assert_int_equal(sample->counts.outcomes.ok,
                             (uint64_t)ceil(plan->rate * (double)phase->duration_ns / 1e9));
            assert_int_equal(sample->slices, phase->duration_ns / phase->slice_ns);
        }
    }
    assert_string_equal(played->rule, "gate_regressed");
    assert_int_equal(played->judgement.rounds, 3);
    assert_near(played->cpu_change, 0.3, 0.015);
    assert_near(played->throughput_change, 1 / 1.3 - 1, 0.015);
}

static void the_same_seed_gives_the_same_result(void **state)
{
    struct simulation simulation = both(steady);
    double first = play(state, simulation, "compare", STARTED)->cpu_change;
    assert_true(play(state, simulation, "compare", STARTED)->cpu_change == first);
    simulation.seed++;
    assert_false(play(state, simulation, "compare", STARTED)->cpu_change == first);
}

static double interval_width(const struct played *played)
{
    const struct metric_judgement *cpu = &played->judgement.metrics[METRIC_CPU_PER_REQUEST];
    return cpu->high - cpu->low;
}

static void slices_cancel_the_machines_drift(void **state)
{
    struct simulation simulation = both(steady);
    simulation.drift = 0.15;
    double sliced = interval_width(
        play(state, simulation, "compare", STARTED, "--rounds", "16", "-d", "1s", "-c", "8"));
    double whole = interval_width(play(state, simulation, "compare", STARTED, "--rounds", "16",
                                       "-d", "1s", "-c", "8", "--slice", "off"));
    assert_true(sliced * 4 < whole);
}

static void the_warm_up_outlasts_a_cold_start(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].cold_factor = 4;
    simulation.models[ARM_CANDIDATE].cold_ns = 1e9;
    const struct played *played = play(state, simulation, "compare", STARTED, "-c", "8");
    assert_in_range(played->plan->warmup_ns, NS_PER_S, 2 * NS_PER_S);
    assert_string_equal(played->rule, "gates_hold");
    played = play(state, simulation, "compare", STARTED, "-c", "8", "--warmup", "0");
    assert_string_equal(played->rule, "gate_regressed");
    assert_string_equal(played->judgement.findings->code, "not_steady");

    simulation.models[ARM_CANDIDATE].cold_factor = 1.5;
    played = play(state, simulation, "compare", STARTED, "-c", "8");
    assert_in_range(played->plan->warmup_ns, NS_PER_S / 2, 2 * NS_PER_S);
    assert_near(played->throughput_change, 0, 0.02);
}

static void a_candidate_that_is_slow_only_while_young_is_named(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].cold_factor = 3;
    simulation.models[ARM_CANDIDATE].cold_ns = 3e9;
    const struct played *played = play(state, simulation, "compare", STARTED, "-c", "8");
    assert_string_equal(played->rule, "gates_hold");
    assert_near(played->cpu_change, 0, 0.01);
    assert_true(has_finding(played, "changes_with_age"));
    assert_contains(played->judgement.headline, "but throughput -5");
    assert_contains(played->judgement.headline, " in the first ");
}

static void arms_that_start_cold_alike_warm_up_at_once(void **state)
{
    struct model cold = steady;
    cold.cold_factor = 4;
    cold.cold_ns = 2e9;
    struct simulation simulation = both(cold);
    const struct played *played = play(state, simulation, "compare", STARTED, "-c", "8");
    assert_string_equal(played->rule, "gates_hold");
    assert_false(has_finding(played, "changes_with_age"));
    assert_near(played->judgement.arms[ARM_BASELINE].cpu_per_request_ns, 500e3, 5e3);
    const struct round *rounds = played->result.cases->rounds;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        assert_in_range(rounds->arms[arm].unmeasured.ok - played->plan->warmup_requests, 0, 100);
    uint64_t round_ns = rounds[1].arms->phases->start_ns - rounds[0].arms->phases->start_ns;
    assert_true(round_ns < 2 * played->plan->warmup_ns);
}

static void arms_that_are_slow_by_the_clock_are_not_measured_young(void **state)
{
    struct model waiting = {.service_ns = 10e3,
                            .delay_ns = 10 * NS_PER_MS,
                            .young_ns = 3 * NS_PER_S,
                            .young_delay_ns = 5 * NS_PER_MS};
    struct simulation simulation = both(waiting);
    simulation.models[ARM_CANDIDATE].delay_ns += 700 * NS_PER_US;
    /* The pilot watches for longer than the servers are young, as it does after a dear start. */
    simulation.models[0].startup_cpu_ns = 0.3e9;
    const struct played *played =
        play(state, simulation, "compare", STARTED, "-c", "8", "-R", "max");
    assert_true(played->plan->warmup_requests > 0);
    assert_near(played->throughput_change, 10 / 10.7 - 1, 0.002);
}

static void the_plans_estimate_is_how_long_a_round_takes(void **state)
{
    struct model slow = steady;
    slow.startup_ns = 700 * NS_PER_MS;
    struct simulation simulation = both(slow);
    const struct played *played = play(state, simulation, "compare", STARTED);
    const struct round *rounds = played->result.cases->rounds;
    double round_ns = (double)(rounds[1].arms->phases->start_ns - rounds[0].arms->phases->start_ns);
    assert_near((double)played->plan->round_estimate_ns / round_ns, 1, 0.05);
}

static void a_soak_names_a_leak_and_a_stall(void **state)
{
    struct simulation simulation = both(steady);
    const struct played *played = play(state, simulation, "compare", STARTED, "--soak", "1m");
    assert_int_equal(played->judgement.caution, CAUTION_NONE);
    assert_int_equal(played->machine.servers[ARM_CANDIDATE].starts, 1);
    assert_near((double)played->result.cases->elapsed_ns, 65e9, 5e9);

    simulation.models[ARM_CANDIDATE].leak_bytes = 64;
    simulation.models[ARM_CANDIDATE].stall_ns = 100 * NS_PER_MS;
    simulation.models[ARM_CANDIDATE].stall_every_ns = 5 * NS_PER_S;
    played =
        play(state, simulation, "compare", STARTED, "--soak", "1m", "--gate", "throughput=20%");
    assert_contains(played->judgement.headline,
                    "but a leak of 64 B per request, a stall of about ");
    assert_near((double)played->judgement.aging.stall_ns, 100e6, 30e6);
    assert_true(has_finding(played, "ungated_change"));
    assert_near(played->judgement.metrics[METRIC_MEMORY_PER_REQUEST].arms[ARM_CANDIDATE].value, 64,
                0.1);

    simulation.models[ARM_CANDIDATE].service_ns *= 1.5;
    played = play(state, simulation, "compare", STARTED, "--soak", "1m");
    assert_string_equal(played->rule, "gate_regressed");
    assert_contains(played->judgement.headline, "; also a leak of 64 B per request");

    simulation.models[ARM_BASELINE] = simulation.models[ARM_CANDIDATE];
    played = play(state, simulation, "compare", STARTED, "--soak", "1m");
    assert_true(played->judgement.aging.leak_bytes == 0 && played->judgement.aging.stalls == 0);

    simulation.interrupt_ns = 14 * NS_PER_S;
    played = play(state, simulation, "compare", STARTED, "--soak", "1m");
    assert_contains(played->judgement.headline, "not looked for: leaks and stalls");
}

static void a_soak_names_a_candidate_that_slows_with_age(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].cold_factor = 0.85;
    simulation.models[ARM_CANDIDATE].cold_ns = 40e9;
    simulation.models[ARM_CANDIDATE].service_ns *= 1.1;
    const struct played *played = play(state, simulation, "compare", STARTED, "--soak", "2m");
    assert_true(has_finding(played, "changes_with_age"));
    assert_contains(played->judgement.headline, "CPU per request -");
    assert_near(played->judgement.aging.young.steady, 0.09, 0.025);
}

static void replies_that_outlast_a_slice_give_the_true_throughput(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_BASELINE].delay_ns = 200 * NS_PER_MS;
    simulation.models[ARM_CANDIDATE].delay_ns = 250 * NS_PER_MS;
    const struct played *played =
        play(state, simulation, "compare", STARTED, "-c", "8", "-R", "max", "--slice", "20ms");
    assert_near(played->judgement.arms[ARM_BASELINE].throughput, 8 / 0.2, 0.6);
    assert_near(played->throughput_change, -0.2, 0.005);
}

static void a_server_that_polls_is_paused_while_it_rests(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].idle_cores = 0.8;
    const struct played *played = play(state, simulation, "compare", STARTED, "-R", "max");
    assert_true(played->plan->pause_resting && played->plan->pilot[ARM_CANDIDATE].never_idles);
    assert_near(played->throughput_change, 0, 0.02);
    assert_string_equal(play(state, simulation, "compare", RUNNING)->rule, "arms_differ");

    simulation.models[ARM_CANDIDATE].service_ns *= 1.25;
    played = play(state, simulation, "compare", STARTED, "-R", "max");
    assert_near(played->throughput_change, -0.2, 0.02);
}

static void a_server_that_refills_at_rest_gets_whole_turns(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].bucket_rate = 1000;
    simulation.models[ARM_CANDIDATE].bucket_size = 50;
    simulation.drift = 0.1;
    const struct played *played = play(state, simulation, "compare", STARTED, "-c", "8");
    assert_int_equal(played->plan->turns, TURNS_REFILLS);
    assert_near(played->judgement.arms[ARM_CANDIDATE].throughput, 1000, 10);
}

/* A short slice has a lower mean latency, since it starts with an empty queue. */
static void a_queue_that_starts_empty_is_no_refill(void **state)
{
    for (int service_us = 50; service_us < 300; service_us += 20) {
        struct simulation simulation = both((struct model){.service_ns = service_us * 1e3});
        const struct played *played = play(state, simulation, "compare", STARTED, "--rounds", "1");
        assert_near(played->plan->pilot[ARM_BASELINE].refill, 1, 0.02);
    }
}

static void slices_do_not_hide_a_stall_on_a_clock(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].stall_ns = 30 * NS_PER_MS;
    simulation.models[ARM_CANDIDATE].stall_every_ns = 500 * NS_PER_MS;
    const struct played *played =
        play(state, simulation, "compare", STARTED, "-R", "500", "--gate", "latency_p99=50%");
    assert_string_equal(played->rule, "gate_regressed");
    /* A hundredth of the requests are due in the first 5 ms of a stall, and queue behind it. */
    assert_near(played->judgement.metrics[METRIC_LATENCY_P99].arms[ARM_CANDIDATE].value, 26.5e6,
                3e6);
}

static void a_rate_beyond_a_servers_capacity_is_not_sustained(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].service_ns *= 1.5;
    const struct played *played = play(state, simulation, "compare", STARTED, "-R", "1600");
    assert_string_equal(played->rule, "candidate_overloaded");
    played = play(state, simulation, "run", "--start", "a", "-R", "3000", "-d", "1s", "-c", "5000");
    assert_near(played->judgement.arms[0].throughput, 2000, 40);
}

static void a_ramp_names_the_stage_that_passes_capacity_late(void **state)
{
    struct played *played = *state;
    struct simulation simulation = both(steady);
    struct invocation invocation;
    struct text message = {0};
    const char *const words[] = {"abload", "run", "--start", "a", "-R", "1000", "--warmup", "0"};
    assert_int_equal(invocation_read(&invocation, COUNT_OF(words), words, &message),
                     INVOCATION_READY);
    struct scenario scenario = *invocation.scenarios;
    scenario.load.ramp =
        (struct ramp){{{"calm", NS_PER_S, 500, 500}, {"climb", 4 * NS_PER_S, 100, 2900}}, 2};
    scenario.load.duration_ns = 5 * NS_PER_S;
    simulation_run(&simulation, &scenario, &played->result);
    judgement_make(&played->judgement, &played->result, 0);
    assert_string_equal(played->judgement.findings->code, "stages_not_sustained");
    assert_contains(played->judgement.findings->message, "(climb)");
    invocation_free(&invocation);
}

static void a_server_that_outruns_the_driver_is_judged_by_its_cpu(void **state)
{
    struct simulation simulation = both(steady);
    simulation.driver_ns = 800 * NS_PER_US;
    simulation.models[ARM_CANDIDATE].service_ns *= 1.1;
    const struct played *played =
        play(state, simulation, "compare", STARTED, "--gate", "cpu_per_request=off");
    assert_string_equal(played->rule, "gate_regressed");
    assert_int_equal(played->judgement.metrics[METRIC_THROUGHPUT].basis, BY_CPU);
    assert_near(played->throughput_change, 1 / 1.1 - 1, 0.015);
}

/* Pilot, warm-up, either phase or the last round: wherever it falls. */
static void a_hang_or_a_crash_at_any_time_never_passes(void **state)
{
    struct simulation simulation = both(steady);
    uint64_t end_ns = play(state, simulation, "compare", RUNNING, "-c", "8")->machine.now_ns;
    for (uint64_t time_ns = 100 * NS_PER_MS; time_ns < end_ns - 100 * NS_PER_MS;
         time_ns += 433 * NS_PER_MS) {
        for (int kind = 0; kind < 3; kind++) {
            struct model *candidate = &simulation.models[ARM_CANDIDATE];
            *candidate = steady;
            candidate->hang_from_ns = time_ns;
            candidate->hang_ns = kind == 0 ? 3 * NS_PER_S : kind == 1 ? NEVER / 4 : 0;
            candidate->crash_at_ns = kind == 2 ? time_ns : 0;
            const struct played *played =
                play(state, simulation, "compare", RUNNING, "-c", "8", "--timeout", "2s");
            /* A hang that ends may catch too few requests to prove more than a stall. */
            if (played->judgement.verdict < (kind == 0 ? VERDICT_INCONCLUSIVE : VERDICT_REGRESSION))
                fail_msg("kind %d at %.2f s: %s", kind, (double)time_ns / 1e9, played->rule);
        }
    }
}

static void a_hang_that_makes_nothing_fail_does_not_pass(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].hang_from_ns = 300 * NS_PER_MS;
    simulation.models[ARM_CANDIDATE].hang_ns = 3 * NS_PER_S;
    const struct played *played = play(state, simulation, "compare", RUNNING, "-c", "8");
    assert_string_equal(played->rule, "candidate_hung");
    assert_int_equal(played->judgement.rounds, 16);
    assert_contains(played->judgement.headline, "the candidate answered nothing for ");

    played = play(state, simulation, "compare", RUNNING, "-c", "8", "--warmup", "500ms");
    assert_string_equal(played->rule, "gates_hold");
    assert_contains(played->judgement.headline, "but a stall of ");

    simulation.models[0] = simulation.models[ARM_CANDIDATE];
    played = play(state, simulation, "run", "http://127.0.0.1:1/", "--warmup", "0");
    assert_contains(played->judgement.headline, "the target answered nothing for 3.00 s, ");
}

static void a_slow_warm_up_of_the_baseline_hides_no_hang(void **state)
{
    struct model cold = steady;
    cold.cold_factor = 200;
    cold.cold_ns = 0.5e9;
    struct simulation simulation = both(cold);
    const struct played *played =
        play(state, simulation, "compare", STARTED, "-c", "8", "--warmup", "1s");
    assert_string_equal(played->rule, "gates_hold");
    simulation.models[ARM_CANDIDATE].hang_ns = 3 * NS_PER_S;
    size_t hangs = 0;
    for (uint64_t time_ns = 5 * NS_PER_S; time_ns < 9 * NS_PER_S; time_ns += 133 * NS_PER_MS) {
        simulation.models[ARM_CANDIDATE].hang_from_ns = time_ns;
        played = play(state, simulation, "compare", STARTED, "-c", "8", "--warmup", "1s");
        const struct result_case *record = played->result.cases;
        for (size_t i = 0; i < record->round_count; i++)
            if (record->rounds[i].arms[ARM_CANDIDATE].streaks.longest_silence_ns > 2 * NS_PER_S) {
                hangs++;
                assert_int_not_equal(played->judgement.verdict, VERDICT_PASS);
            }
    }
    assert_true(hangs > 0);
}

static void a_hang_that_the_time_limit_ends_does_not_pass(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[0].startup_ns = simulation.models[1].startup_ns = 100 * NS_PER_MS;
    simulation.models[ARM_CANDIDATE].hang_ns = NEVER / 4;
    size_t hung_starts = 0;
    for (uint64_t time_ns = 9 * NS_PER_S; time_ns < 11 * NS_PER_S; time_ns += 50 * NS_PER_MS) {
        simulation.models[ARM_CANDIDATE].hang_from_ns = time_ns;
        const struct played *played =
            play(state, simulation, "compare", STARTED, "-c", "8", "--max-time", "14s");
        if (played->judgement.verdict == VERDICT_PASS)
            fail_msg("at %.2f s: %s, after %zu rounds in %.1f s", (double)time_ns / 1e9,
                     played->judgement.headline, played->judgement.rounds,
                     (double)played->machine.now_ns / 1e9);
        hung_starts += strcmp(played->rule, "candidate_hung") == 0;
    }
    assert_true(hung_starts > 0);
}

static void cheap_failures_make_no_candidate_look_faster(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[ARM_CANDIDATE].error_share = 0.75;
    const struct played *played = play(state, simulation, "compare", STARTED);
    assert_string_equal(played->rule, "candidate_errors");
    assert_near(played->judgement.arms[ARM_CANDIDATE].error_rate, 0.75, 1e-3);
    assert_true(isnan(played->throughput_change) && isnan(played->cpu_change));
}

static void servers_that_cannot_be_up_together_take_turns(void **state)
{
    struct simulation simulation = both(steady);
    simulation.models[0].needs_machine_alone = simulation.models[1].needs_machine_alone = true;
    const struct played *played = play(state, simulation, "compare", STARTED);
    assert_string_equal(played->rule, "gates_hold");
    assert_string_equal(played->plan->clash, "the candidate found its port taken");
    assert_int_equal(played->plan->turns, TURNS_EXCLUSIVE);
}

static void the_time_limit_and_a_stop_end_a_case_in_time(void **state)
{
    struct simulation simulation = both(steady);
    const struct played *played = play(state, simulation, "compare", STARTED, "--max-time", "9s");
    assert_int_equal(played->result.cases->ending, ENDING_MAX_TIME);
    assert_in_range(played->result.cases->elapsed_ns, 7 * NS_PER_S, 9 * NS_PER_S);
    simulation.models[ARM_BASELINE].startup_ns = 4 * NS_PER_S;
    played = play(state, simulation, "compare", STARTED, "--max-time", "9s");
    assert_string_equal(played->rule, "out_of_time");

    simulation = both(steady);
    simulation.interrupt_ns = 9 * NS_PER_S;
    played = play(state, simulation, "compare", STARTED);
    assert_string_equal(played->rule, "ended_early");
    assert_in_range(played->result.cases->elapsed_ns, 9 * NS_PER_S - 1, 9100 * NS_PER_MS);
    assert_false(played->machine.servers[0].is_up || played->machine.servers[1].is_up);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        played_test(the_plan_follows_from_what_the_pilot_sees),
        played_test(the_printed_plan_is_the_load_that_both_arms_get),
        played_test(the_same_seed_gives_the_same_result),
        played_test(slices_cancel_the_machines_drift),
        played_test(the_warm_up_outlasts_a_cold_start),
        played_test(a_candidate_that_is_slow_only_while_young_is_named),
        played_test(arms_that_start_cold_alike_warm_up_at_once),
        played_test(arms_that_are_slow_by_the_clock_are_not_measured_young),
        played_test(the_plans_estimate_is_how_long_a_round_takes),
        played_test(a_soak_names_a_leak_and_a_stall),
        played_test(a_soak_names_a_candidate_that_slows_with_age),
        played_test(replies_that_outlast_a_slice_give_the_true_throughput),
        played_test(a_server_that_polls_is_paused_while_it_rests),
        played_test(a_server_that_refills_at_rest_gets_whole_turns),
        played_test(a_queue_that_starts_empty_is_no_refill),
        played_test(slices_do_not_hide_a_stall_on_a_clock),
        played_test(a_rate_beyond_a_servers_capacity_is_not_sustained),
        played_test(a_ramp_names_the_stage_that_passes_capacity_late),
        played_test(a_server_that_outruns_the_driver_is_judged_by_its_cpu),
        played_test(a_hang_or_a_crash_at_any_time_never_passes),
        played_test(a_hang_that_makes_nothing_fail_does_not_pass),
        played_test(a_slow_warm_up_of_the_baseline_hides_no_hang),
        played_test(a_hang_that_the_time_limit_ends_does_not_pass),
        played_test(cheap_failures_make_no_candidate_look_faster),
        played_test(servers_that_cannot_be_up_together_take_turns),
        played_test(the_time_limit_and_a_stop_end_a_case_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
