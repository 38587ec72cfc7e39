#include "tests/unit/unit.h"

#include "compare/result/timeline.h"

static void timelines_of_different_lengths_merge_exactly(void **state)
{
    (void)state;
    struct timeline brief = {0}, lengthy = {0}, both = {0};
    for (uint64_t second = 0; second < 3600; second++) {
        timeline_at(second < 5 ? &brief : &lengthy, second * NS_PER_S)->ok++;
        timeline_at(&both, second * NS_PER_S)->ok++;
    }
    timeline_merge(&brief, &lengthy);
    assert_int_equal(brief.doublings, both.doublings);
    assert_memory_equal(brief.moments, both.moments, sizeof both.moments);
    assert_int_equal(both.moments[0].ok, 52); /* in 51.2 s */
    assert_int_equal(timeline_length(&both), 71);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timelines_of_different_lengths_merge_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
