/* Files of earlier releases, which are never made again: each must open whole, for good. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "compare/result/json.h"
#include "compare/result/record.h"
#include "tests/unit/compare/render.h"

#define SAMPLES ABLOAD_SOURCE_DIR "/tests/samples/"

static bool key_is_wording(const char *key)
{
    static const char *const keys[] = {"headline", "reason", "next_step", "why", "findings"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Later releases may add fields and findings, and reword sentences. */
static void assert_holds(json_t *now, json_t *then, const char *name)
{
    const char *key = NULL;
    json_t *value = NULL;
    if (json_is_object(then)) {
        json_object_foreach(then, key, value)
        {
            if (!key_is_wording(key))
                assert_holds(json_object_get(now, key), value, key);
        }
    } else if (json_is_array(then)) {
        assert_int_equal(json_array_size(now), json_array_size(then));
        for (size_t i = 0; i < json_array_size(then); i++)
            assert_holds(json_array_get(now, i), json_array_get(then, i), name);
    } else if (json_is_real(then)) {
        double figure = json_real_value(then);
        assert_near(json_number_value(now), figure, fabs(figure) * 1e-6);
    } else if (!json_equal(now, then)) {
        fail_msg("%s has changed", name);
    }
}

static void sample_open(const char *path, enum verdict verdict)
{
    json_t *then = json_load_file(path, 0, NULL);
    assert_non_null(then);
    char *bytes = json_dumps(then, 0);
    struct result result;
    struct error error;
    if (!result_read(&result, bytes, strlen(bytes), &error))
        fail_msg("%s", error.message);
    struct text again = {0};
    assert_int_equal(render(&result, OUTPUT_JSON, &again), verdict);
    json_t *now = json_loads(again.bytes, 0, NULL);
    assert_holds(now, then, path);
    json_decref(now);
    json_decref(then);
    text_free(&again);
    result_free(&result);
    free(bytes);
}

static void results_of_format_1_open_whole(void **state)
{
    (void)state;
    sample_open(SAMPLES "compare-1.json", VERDICT_REGRESSION);
    sample_open(SAMPLES "run-1.json", VERDICT_PASS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_of_format_1_open_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
