/* Result files: whatever is read can be judged, rendered, written and read again unchanged. */
#include <string.h>

#include "compare/judge/verdict.h"
#include "compare/study/studies.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/json_mutate.h"
#include "tests/unit/compare/render.h"

static void renderings_compare(const struct text *first, const struct text *second)
{
    const char *a = text_string(first);
    const char *b = text_string(second);
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    size_t from = same > 100 ? same - 100 : 0;
    if (a[same] != b[same])
        fuzz_fail("written and read again,\n%.200s\nbecame\n%.200s", a + from, b + from);
}

static void results_compare(const struct result *first, const struct text *first_json,
                            const struct result *second)
{
    for (enum output_format format = 0; format < OUTPUT_COUNT; format++) {
        struct text before = {0};
        struct text after = {0};
        enum verdict verdict = render(second, format, &after);
        if (format != OUTPUT_JSON)
            fuzz_require(render(first, format, &before) == verdict);
        if (format == OUTPUT_TEXT)
            fuzz_require_printable(before.bytes, before.length);
        renderings_compare(format == OUTPUT_JSON ? first_json : &before, &after);
        text_free(&before);
        text_free(&after);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct result first;
    struct error error = {0};
    if (!studies_read_result(&first, (const char *)bytes, length, &error)) {
        fuzz_require(error.message[0] != '\0');
        fuzz_require_printable(error.message, strlen(error.message));
        return 0;
    }
    struct text json = {0};
    struct result second;
    render(&first, OUTPUT_JSON, &json);
    if (!studies_read_result(&second, json.bytes, json.length, &error))
        fuzz_fail("what was written cannot be read: %s", error.message);
    results_compare(&first, &json, &second);
    result_free(&second);
    text_free(&json);
    result_free(&first);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed)
{
    size_t mutated = seed % 4 ? json_mutate(bytes, length, capacity, seed) : 0;
    return mutated ? mutated : LLVMFuzzerMutate(bytes, length, capacity);
}
