#include "tests/unit/unit.h"

#include <stdlib.h>

#include "driver/engine/request.h"
#include "driver/load/send_buffer.h"
#include "protocols/session.h"
#include "scenarios/base/random.h"

static void a_send_buffer_gives_back_its_bytes_in_order(void **state)
{
    (void)state;
    uint8_t bytes[20000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_at(1, i);
    struct send_buffer *send_buffer = NULL;
    assert_int_equal(send_buffer_peek(send_buffer).length, 0);
    size_t added = 0;
    size_t consumed = 0;
    for (uint64_t step = 0; step < 200; step++) {
        size_t length = 1 + random_at(2, step) % 100;
        assert_true(send_buffer_add(&send_buffer, (struct span){bytes + added, length}));
        added += length;
        struct span waiting = send_buffer_peek(send_buffer);
        assert_int_equal(waiting.length, added - consumed);
        assert_memory_equal(waiting.bytes, bytes + consumed, waiting.length);
        length = step % 7 ? random_at(3, step) % waiting.length : waiting.length;
        send_buffer_consume(send_buffer, length);
        consumed += length;
    }
    free(send_buffer);
}

static void a_full_send_buffer_refuses_more_until_it_is_sent(void **state)
{
    (void)state;
    static const uint8_t piece[SESSION_OUTPUT_MAX];
    struct send_buffer *send_buffer = NULL;
    size_t pieces = 0;
    while (pieces < 100 && send_buffer_add(&send_buffer, (struct span){piece, sizeof piece}))
        pieces++;
    assert_in_range(pieces, 2, 99);
    assert_int_equal(send_buffer_peek(send_buffer).length, pieces * sizeof piece);
    send_buffer_consume(send_buffer, pieces * sizeof piece);
    assert_true(send_buffer_add(&send_buffer, (struct span){piece, sizeof piece}));
    free(send_buffer);
}

static void returned_flights_leave_oldest_first(void **state)
{
    (void)state;
    struct live_request requests[20] = {0};
    struct request_queue queue = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        for (uint32_t i = 0; i < 20; i++) {
            requests[i].due_ns = random_at(seed, i) % 12;
            request_queue_return(&queue, &requests[i]);
        }
        struct live_request latest = {.due_ns = 12};
        request_queue_push(&queue, &latest);
        for (uint64_t left = 21, due_ns = 0; left > 0; left--) {
            assert_int_equal(queue.count, left);
            const struct live_request *request = request_queue_pop(&queue);
            assert_true(request && request->due_ns >= due_ns);
            due_ns = request ? request->due_ns : 0;
        }
        assert_null(request_queue_pop(&queue));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_send_buffer_gives_back_its_bytes_in_order),
        cmocka_unit_test(a_full_send_buffer_refuses_more_until_it_is_sent),
        cmocka_unit_test(returned_flights_leave_oldest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
