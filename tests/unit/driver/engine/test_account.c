#include "tests/unit/unit.h"

#include <stdlib.h>

#include "driver/engine/account.h"
#include "driver/os/clock.h"
#include "scenarios/base/random.h"

enum {
    SLOTS = 64
};

/* A server in virtual time. */
struct model {
    uint64_t service_ns;
    bool is_serial;      /* one request at a time, in order; otherwise all at once */
    uint64_t hold_every; /* one reply in so many takes `slow_ns` longer */
    uint32_t slow_slots; /* and so does every reply on this many connections */
    uint64_t slow_ns;
    uint64_t served, free_ns;
};

static uint64_t model_reply_ns(struct model *model, uint32_t slot, uint64_t now_ns)
{
    bool is_held = model->hold_every && random_at(1, model->served++) % model->hold_every == 0;
    model->free_ns = greatest(now_ns, model->is_serial ? model->free_ns : 0) + model->service_ns;
    return model->free_ns + (is_held || slot < model->slow_slots ? model->slow_ns : 0);
}

static struct slice_account model_run_slice(struct model *model, uint64_t length_ns)
{
    struct slice_account account = {0};
    uint64_t ready_ns[SLOTS] = {0};
    model->free_ns = 0;
    for (;;) {
        uint32_t slot = 0;
        for (uint32_t i = 1; i < SLOTS; i++)
            slot = ready_ns[i] < ready_ns[slot] ? i : slot;
        uint64_t due_ns = ready_ns[slot];
        if (due_ns >= length_ns)
            return account;
        ready_ns[slot] = model_reply_ns(model, slot, due_ns);
        struct occupancy taken = {1, ready_ns[slot] - due_ns};
        struct slice_account one = {
            .totals = {.ok = 1, .all = taken, .opening = due_ns ? (struct occupancy){0} : taken},
            .wall_ns = ready_ns[slot]};
        slice_account_merge(&account, &one);
    }
}

static double model_throughput(struct model model, uint64_t length_ns, uint64_t slices)
{
    double ok = 0;
    double measured_ns = 0;
    for (uint64_t i = 0; i < slices; i++) {
        struct slice_account account = model_run_slice(&model, length_ns);
        ok += (double)account.totals.ok;
        measured_ns += (double)slice_account_conclude(&account).measured_ns;
    }
    return ok * 1e9 / measured_ns;
}

static void slices_give_a_serial_servers_throughput(void **state)
{
    (void)state;
    struct model model = {.service_ns = 10 * NS_PER_US, .is_serial = true};
    assert_near(model_throughput(model, 20 * NS_PER_MS, 5), 100000, 100);
}

static void slices_give_a_delaying_servers_throughput(void **state)
{
    (void)state;
    struct model model = {.service_ns = NS_PER_MS};
    assert_near(model_throughput(model, 20 * NS_PER_MS, 5), 64000, 1);
    assert_near(model_throughput(model, 20500 * NS_PER_US, 1), 64000, 1);
}

static void slices_neither_hide_nor_magnify_a_rare_held_reply(void **state)
{
    (void)state;
    struct model model = {.service_ns = NS_PER_MS, .hold_every = 2000, .slow_ns = 100 * NS_PER_MS};
    assert_near(model_throughput(model, 20 * NS_PER_MS, 400) / 64000, 1 / 1.05, 0.008);
}

static void slices_do_not_hide_slow_connections(void **state)
{
    (void)state;
    struct model model = {
        .service_ns = 250 * NS_PER_US, .slow_slots = SLOTS / 2, .slow_ns = 24750 * NS_PER_US};
    assert_near(model_throughput(model, 20 * NS_PER_MS, 5) / (32 * 4000 + 32 * 40), 1, 0.15);
}

static void a_short_run_does_not_exceed_a_serial_servers_capacity(void **state)
{
    (void)state;
    struct model model = {.service_ns = 10 * NS_PER_MS, .is_serial = true};
    assert_near(model_throughput(model, NS_PER_S, 1), 100, 1);
}

static uint64_t measured_ns(const struct recorder *recorder, const struct pacer *pacer,
                            uint64_t now_ns)
{
    struct slice_account account = slice_account_make(recorder, pacer, now_ns);
    return slice_account_conclude(&account).measured_ns;
}

static void an_open_loop_stands_for_its_part_of_the_schedule(void **state)
{
    (void)state;
    struct tally *tally = tally_create(1, 0, 0);
    struct recorder recorder = {.tally = tally, .is_open_loop = true, .last_send_ns = 190};
    struct pacer pacer = {.schedule = {.rate = 100, .duration_ns = 1000, .requests = NEVER},
                          .stretch.from_ns = 300,
                          .reached_ns = 500};
    assert_int_equal(measured_ns(&recorder, &pacer, 205), 200);

    pacer.stretch.from_ns = 0;
    pacer.reached_ns = pacer.next.offset_ns = 1000;
    recorder.last_send_ns = 2000;
    assert_int_equal(measured_ns(&recorder, &pacer, 2000), 2000);

    /* Twice its capacity, with connections to spare: all is sent on time, and answered in 2000. */
    recorder.last_send_ns = 1000;
    memcpy(tally->counts.latency_floor_ns, (uint64_t[]){5, 255, 505, 755}, sizeof(uint64_t[4]));
    assert_int_equal(measured_ns(&recorder, &pacer, 2000), 2000);
    tally->counts.latency_floor_ns[2] = 5;
    assert_int_equal(measured_ns(&recorder, &pacer, 2000), 1000);
    free(tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_give_a_serial_servers_throughput),
        cmocka_unit_test(slices_give_a_delaying_servers_throughput),
        cmocka_unit_test(slices_neither_hide_nor_magnify_a_rare_held_reply),
        cmocka_unit_test(slices_do_not_hide_slow_connections),
        cmocka_unit_test(a_short_run_does_not_exceed_a_serial_servers_capacity),
        cmocka_unit_test(an_open_loop_stands_for_its_part_of_the_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
