#include "tests/unit/unit.h"

#include "driver/load/keepalive.h"
#include "scenarios/base/units.h"

static struct connection_use wear_of(uint64_t idle_ms, uint64_t replies)
{
    return (struct connection_use){idle_ms * NS_PER_MS, replies, false};
}

static bool explains(const struct keepalive *server, struct connection_use use,
                     enum receipt receipt)
{
    return keepalive_explains_close(server, use, receipt, NS_PER_MS);
}

static struct keepalive server_that_replied(uint64_t idle_ms, uint64_t replies)
{
    struct keepalive server = {0};
    keepalive_note_reply(&server, wear_of(idle_ms, replies));
    return server;
}

static void a_close_where_the_server_has_replied_before_is_a_drop(void **state)
{
    (void)state;
    struct keepalive server = server_that_replied(300, 50);
    for (enum receipt receipt = RECEIPT_TAKEN; receipt < RECEIPT_NONE; receipt++) {
        assert_false(explains(&server, wear_of(0, 7), receipt));
        assert_false(explains(&server, wear_of(300, 50), receipt));
    }
    assert_true(explains(&server, wear_of(0, 7), RECEIPT_NONE));
}

static void a_late_close_or_one_of_a_new_connection_is_a_drop(void **state)
{
    (void)state;
    struct keepalive server = {0};
    assert_false(explains(&server, wear_of(5, 0), RECEIPT_NONE));
    assert_true(explains(&server, wear_of(100, 0), RECEIPT_NONE));
    assert_false(keepalive_explains_close(&server, wear_of(9000, 3), RECEIPT_NONE, NS_PER_S));
}

static void an_idle_timeout_explains_closes_until_it_is_outlived(void **state)
{
    (void)state;
    struct keepalive server = server_that_replied(5020, 50);
    assert_true(explains(&server, wear_of(5021, 3), RECEIPT_TAKEN));
    assert_false(explains(&server, wear_of(4999, 3), RECEIPT_TAKEN));
    keepalive_note_close(&server, wear_of(5010, 9));
    keepalive_note_close(&server, wear_of(9000, 9));
    assert_true(explains(&server, wear_of(4999, 3), RECEIPT_TAKEN));
    assert_false(explains(&server, wear_of(2000, 3), RECEIPT_TAKEN));
    keepalive_note_reply(&server, wear_of(20000, 1));
    assert_false(explains(&server, wear_of(4999, 3), RECEIPT_TAKEN));
}

static void only_a_long_rest_explains_a_close(void **state)
{
    (void)state;
    struct keepalive server = server_that_replied(50, 50);
    keepalive_note_reply(&server, (struct connection_use){NS_PER_S, 1, .follows_rest = true});
    assert_true(explains(&server, wear_of(100, 3), RECEIPT_TAKEN));
    assert_true(
        explains(&server, (struct connection_use){600 * NS_PER_MS, 3, true}, RECEIPT_TAKEN));
    assert_false(
        explains(&server, (struct connection_use){60 * NS_PER_MS, 3, true}, RECEIPT_TAKEN));
}

static void a_limit_on_requests_explains_closes_until_it_is_passed(void **state)
{
    (void)state;
    struct keepalive server = server_that_replied(0, 99);
    assert_true(explains(&server, wear_of(0, 100), RECEIPT_UNCLEAR));
    assert_false(explains(&server, wear_of(0, 100), RECEIPT_TAKEN));
    keepalive_note_close(&server, wear_of(0, 100));
    assert_true(explains(&server, wear_of(0, 100), RECEIPT_TAKEN));
    assert_false(explains(&server, wear_of(0, 40), RECEIPT_UNCLEAR));
    keepalive_note_reply(&server, wear_of(0, 100));
    assert_false(explains(&server, wear_of(0, 100), RECEIPT_UNCLEAR));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_close_where_the_server_has_replied_before_is_a_drop),
        cmocka_unit_test(a_late_close_or_one_of_a_new_connection_is_a_drop),
        cmocka_unit_test(an_idle_timeout_explains_closes_until_it_is_outlived),
        cmocka_unit_test(only_a_long_rest_explains_a_close),
        cmocka_unit_test(a_limit_on_requests_explains_closes_until_it_is_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
