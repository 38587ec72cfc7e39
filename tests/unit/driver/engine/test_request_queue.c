#include "tests/unit/unit.h"

#include "driver/engine/request.h"
#include "scenarios/base/random.h"

static void returned_requests_leave_oldest_first(void **state)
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
        cmocka_unit_test(returned_requests_leave_oldest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
