#include "tests/unit/unit.h"

#include <stdlib.h>

#include "driver/load/backlog.h"
#include "driver/load/flight.h"
#include "protocols/session.h"
#include "scenarios/base/random.h"

static void a_backlog_gives_back_its_bytes_in_order(void **state)
{
    (void)state;
    uint8_t bytes[20000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_at(1, i);
    struct backlog *backlog = NULL;
    assert_int_equal(backlog_peek(backlog).length, 0);
    size_t added = 0;
    size_t consumed = 0;
    for (uint64_t step = 0; step < 200; step++) {
        size_t length = 1 + random_at(2, step) % 100;
        assert_true(backlog_add(&backlog, (struct span){bytes + added, length}));
        added += length;
        struct span waiting = backlog_peek(backlog);
        assert_int_equal(waiting.length, added - consumed);
        assert_memory_equal(waiting.bytes, bytes + consumed, waiting.length);
        length = step % 7 ? random_at(3, step) % waiting.length : waiting.length;
        backlog_consume(backlog, length);
        consumed += length;
    }
    free(backlog);
}

static void a_full_backlog_refuses_more_until_it_is_sent(void **state)
{
    (void)state;
    static const uint8_t piece[SESSION_OUTPUT_MAX];
    struct backlog *backlog = NULL;
    size_t pieces = 0;
    while (pieces < 100 && backlog_add(&backlog, (struct span){piece, sizeof piece}))
        pieces++;
    assert_in_range(pieces, 2, 99);
    assert_int_equal(backlog_peek(backlog).length, pieces * sizeof piece);
    backlog_consume(backlog, pieces * sizeof piece);
    assert_true(backlog_add(&backlog, (struct span){piece, sizeof piece}));
    free(backlog);
}

static void returned_flights_leave_oldest_first(void **state)
{
    (void)state;
    struct flight flights[20] = {0};
    struct flights queue = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        for (uint32_t i = 0; i < 20; i++) {
            flights[i].due_ns = random_at(seed, i) % 12;
            flights_return(&queue, &flights[i]);
        }
        struct flight latest = {.due_ns = 12};
        flights_push(&queue, &latest);
        for (uint64_t left = 21, due_ns = 0; left > 0; left--) {
            assert_int_equal(queue.count, left);
            const struct flight *flight = flights_pop(&queue);
            assert_true(flight && flight->due_ns >= due_ns);
            due_ns = flight ? flight->due_ns : 0;
        }
        assert_null(flights_pop(&queue));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backlog_gives_back_its_bytes_in_order),
        cmocka_unit_test(a_full_backlog_refuses_more_until_it_is_sent),
        cmocka_unit_test(returned_flights_leave_oldest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
