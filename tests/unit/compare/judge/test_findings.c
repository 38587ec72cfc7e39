#include "tests/unit/compare/judge/bench.h"

static void starve_driver(struct sample *sample)
{
    sample->counts.driver_starved_ns = NS_PER_S / 5;
}

static void meet_faults(struct sample *sample)
{
    sample->counts.faults[FAULT_DESCRIPTORS] = sample->counts.faults[FAULT_PORTS] = 1;
    sample->counts.faults[FAULT_MEMORY] = sample->counts.faults[FAULT_BEHIND] = 1;
}

static void idle_server(struct sample *sample)
{
    sample->usage.cpu_ns /= 10;
}

static void meter_a_forwarder(struct sample *sample)
{
    sample->usage.cpu_ns /= 1000;
}

static void speed_up(struct sample *sample)
{
    sample->half_throughput[0] = 19000;
    sample->half_throughput[1] = 21000;
}

static void hold_steady(struct sample *sample)
{
    sample->half_throughput[0] = sample->half_throughput[1] = 20000;
}

static void share_machine(struct sample *sample)
{
    sample->machine.stolen_ns = sample->machine.foreign_ns = 1e9;
}

static void shrink_bodies(struct sample *sample)
{
    sample->requests->outcomes.body_bytes /= 2;
}

static void drop_connections(struct sample *sample)
{
    sample->counts.connects_failed = 1;
    sample->counts.outcomes.retries = 1000;
}

static void answer_304(struct sample *sample)
{
    sample->statuses[0].status = 304;
}

static void time_out_at_the_end(struct sample *sample)
{
    for (size_t i = 0; i < QUARTERS; i++)
        sample->counts.latency_floor_ns[i] = i ? NS_PER_S : NS_PER_MS;
}

static void stall_once(struct sample *sample)
{
    grow_backlog(sample);
    sample->counts.latency_floor_ns[QUARTERS - 1] = NS_PER_MS;
}

/* Of 20 requests, the last wait for one more than the first. */
static void wobble_briefly(struct sample *sample)
{
    sample->counts.outcomes.ok = sample->statuses[0].ok = 20;
    for (size_t i = 0; i < QUARTERS; i++)
        sample->counts.latency_floor_ns[i] = (100 + 30 * i) * NS_PER_US;
}

static void saturate_what_is_not_stolen(struct sample *sample)
{
    saturate_driver(sample);
    sample->counts.driver_busy_ns = sample->counts.driver_wall_ns / 10 * 7;
    sample->counts.driver_stolen_ns = sample->counts.driver_wall_ns / 10 * 3;
    sample->counts.has_driver_stolen = true;
}

/* Sixteen CPUs lose 3% each, which adds up to half of one. */
static void steal_a_little_everywhere(struct sample *sample)
{
    sample->counts.driver_busy_ns = sample->counts.driver_wall_ns / 2;
    sample->phase_ns = NS_PER_S;
    sample->machine = (struct machine_time){16e9, 16 * 0.03e9, 0};
}

static void steal_from_other_cpus(struct sample *sample)
{
    sample->counts.driver_busy_ns = sample->counts.driver_wall_ns / 10 * 7;
    sample->counts.has_driver_stolen = true;
    sample->machine.stolen_ns = sample->machine.total_ns * 0.6;
}

/* One thread works for half of its time, and another waits for its core as long. */
static void share_strain_among_threads(struct sample *sample)
{
    sample->counts.driver_busy_ns = NS_PER_S / 100 * 55;
    counts_merge(&sample->counts, &(struct counts){.driver_wall_ns = NS_PER_S,
                                                   .driver_starved_ns = NS_PER_S / 100 * 45});
}

static void resend_a_few(struct sample *sample)
{
    sample->counts.outcomes.retries = 2;
}

static void fall_behind(struct sample *sample)
{
    grow_backlog(sample);
    saturate_driver(sample);
}

static void each_sign_gives_its_own_finding(void **state)
{
    static const struct {
        void (*alter)(struct sample *);
        enum phase phase;
        const char *codes;
    } rows[] = {
        {hold_steady, PHASE_SATURATION, ""},
        {speed_up, PHASE_SATURATION, "not_steady "},
        {saturate_driver, PHASE_SATURATION, "driver_saturated "},
        {saturate_what_is_not_stolen, PHASE_SATURATION, "driver_saturated "},
        {steal_a_little_everywhere, PHASE_SATURATION, ""},
        {steal_from_other_cpus, PHASE_SATURATION, "steal_time "},
        {share_strain_among_threads, PHASE_SATURATION, ""},
        {resend_a_few, PHASE_SATURATION, "requests_resent "},
        {starve_driver, PHASE_SATURATION, "driver_starved "},
        {idle_server, PHASE_SATURATION, "concurrency_bound "},
        {meet_faults, PHASE_EQUAL_LOAD,
         "driver_out_of_descriptors driver_out_of_ports driver_out_of_memory "
         "driver_behind_schedule "},
        {grow_backlog, PHASE_EQUAL_LOAD, "cannot_sustain_rate "},
        {time_out_at_the_end, PHASE_EQUAL_LOAD, "cannot_sustain_rate "},
        {stall_once, PHASE_EQUAL_LOAD, ""},
        {wobble_briefly, PHASE_EQUAL_LOAD, ""},
        {fall_behind, PHASE_EQUAL_LOAD, "driver_saturated "},
        {lose_cpu, PHASE_EQUAL_LOAD, "cpu_not_measured "},
        {meter_a_forwarder, PHASE_EQUAL_LOAD, "cpu_not_measured "},
        {share_machine, PHASE_EQUAL_LOAD, "steal_time other_load "},
        {shrink_bodies, PHASE_EQUAL_LOAD, "body_size_differs "},
        {drop_connections, PHASE_EQUAL_LOAD, "connects_failed requests_resent "},
        {answer_304, PHASE_EQUAL_LOAD, "arms_differ "},
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bench_compare(bench, healthy, healthy);
        bench_alter(bench, ARM_BASELINE, PHASE_SATURATION, hold_steady);
        bench_alter(bench, ARM_CANDIDATE, rows[i].phase, rows[i].alter);
        assert_string_equal(bench_findings(bench), rows[i].codes);
    }
}

static void a_driver_at_its_limit_is_named_whichever_way_it_was(void **state)
{
    struct bench *bench = *state;
    bench_compare(bench, healthy, healthy);
    bench_alter(bench, ARM_CANDIDATE, PHASE_SATURATION, saturate_driver);
    for (size_t i = 0; i < 16; i += 2)
        starve_driver(synthetic_at(&bench->result, i, ARM_CANDIDATE, PHASE_SATURATION));
    assert_string_equal(bench_findings(bench), "driver_saturated ");
}

static void the_plan_and_the_ending_give_findings(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_begin(bench, 2);
    synthetic_rounds(&bench->result, 8, healthy, healthy, 0.1);
    made->plan.turns = TURNS_EXCLUSIVE;
    made->plan.restarts = false;
    made->plan.warmup_gave_up = true;
    made->ending = ENDING_INTERRUPTED;
    made->rounds[7].arms[0].fate = FATE_UNREACHABLE;
    made->rounds[7].arms[1].fate = FATE_CRASHED;
    assert_string_equal(bench_findings(bench),
                        "server_crashed server_unreachable incomplete "
                        "not_steady rounds_spread whole_turns same_instances ");
}

static void cpu_at_rest_is_invalid_only_if_the_other_arm_pays(void **state)
{
    struct bench *bench = *state;
    struct plan *plan = &bench_compare(bench, healthy, healthy)->plan;
    plan->had_pilot = true;
    plan->pilot[ARM_CANDIDATE].rest_cores = 0.9;
    assert_string_equal(bench_findings(bench), "cpu_at_rest ");
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
    plan->cores_shared = true;
    assert_int_equal(bench_judge(bench), VERDICT_INVALID);
    plan->pause_resting = true;
    assert_int_equal(bench_judge(bench), VERDICT_PASS);
}

static void negotiated_traits_may_differ_only_if_listed(void **state)
{
    struct bench *bench = *state;
    struct result_case *made = bench_begin(bench, 2);
    made->plan.protocol = PROTOCOL_H2;
    made->plan.streams = 50;
    synthetic_round(&bench->result, healthy, healthy);
    struct counts *baseline = &synthetic_at(&bench->result, 0, 0, PHASE_SATURATION)->counts;
    struct counts *candidate = &synthetic_at(&bench->result, 0, 1, PHASE_SATURATION)->counts;
    baseline->negotiated = (struct negotiated){"h2", "TLSv1.3", "AES", "X25519", 50, 0};
    candidate->negotiated = (struct negotiated){"h3", "TLSv1.2", "CHACHA", "P-256", 2, 0};
    baseline->handshakes_full = candidate->handshakes_resumed = 64;
    for (enum trait trait = 0; trait < TRAIT_STATUSES; trait++) {
        assert_true(verdict_is_reached(&bench->result, 0));
        assert_int_equal(bench_judge(bench), VERDICT_INVALID);
        assert_contains(bench->judgement.headline, trait_name(trait));
        made->rules.may_differ[trait] = true;
    }
    assert_false(verdict_is_reached(&bench->result, 0));
    assert_string_equal(bench_findings(bench), "streams_limited ");
}

static void split_statuses(struct sample *sample)
{
    uint64_t half = sample->counts.outcomes.ok / 2;
    sample->statuses[0] = (struct status_count){200, half, half};
    sample->statuses[1] = (struct status_count){201, half, half};
    sample->status_count = 2;
}

static void a_broken_endpoint_is_a_regression_not_another_mix(void **state)
{
    struct bench *bench = *state;
    struct behaviour broken = healthy;
    broken.refused[0] = broken.refused[1] = 0.5;
    bench_compare(bench, healthy, broken);
    bench_alter(bench, ARM_BASELINE, PHASE_SATURATION, split_statuses);
    bench_alter(bench, ARM_BASELINE, PHASE_EQUAL_LOAD, split_statuses);
    assert_int_equal(bench_judge(bench), VERDICT_REGRESSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(each_sign_gives_its_own_finding),
        bench_test(a_driver_at_its_limit_is_named_whichever_way_it_was),
        bench_test(the_plan_and_the_ending_give_findings),
        bench_test(cpu_at_rest_is_invalid_only_if_the_other_arm_pays),
        bench_test(negotiated_traits_may_differ_only_if_listed),
        bench_test(a_broken_endpoint_is_a_regression_not_another_mix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
