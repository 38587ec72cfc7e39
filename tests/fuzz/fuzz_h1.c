/* HTTP/1.1 replies. The input is a dialogue. */
#include "tests/fuzz/support/dialogue.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    dialogue_check(protocol_find("h1"), (struct span){bytes, length});
    return 0;
}
