/* The input is a file for abload import. */
#include <string.h>

#include "scenarios/import/import.h"
#include "scenarios/reader/arguments.h"
#include "tests/fuzz/support/fuzz.h"

static void scenario_check(const struct text *scenario)
{
    const char *const words[] = {"abload", "check", "/dev/null"};
    struct invocation invocation;
    struct text message = {0};
    fuzz_files_fill((const uint8_t *)scenario->bytes, scenario->length);
    if (invocation_read(&invocation, COUNT_OF(words), words, &message) != INVOCATION_READY)
        fuzz_fail("this is refused:\n%s\n%s", scenario->bytes, message.bytes);
    invocation_free(&invocation);
    text_free(&message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct text scenario = {0}, messages = {0};
    fuzz_files_fill(bytes, length);
    bool is_made = import_file("/dev/null", NULL, &scenario, &messages);
    fuzz_require(messages.length && is_made == (scenario.length > 0));
    fuzz_require_printable(messages.bytes, messages.length);
    if (is_made && !strstr(scenario.bytes, "${env:"))
        scenario_check(&scenario);
    text_free(&scenario);
    text_free(&messages);
    return 0;
}
