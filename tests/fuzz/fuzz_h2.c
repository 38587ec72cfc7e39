/* HTTP/2 replies. The input is one byte, which is odd for an Upgrade, and then a dialogue. */
#include "tests/fuzz/support/dialogue.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (length > 0)
        dialogue_check(bytes[0] % 2 ? protocol_find("h2c-upgrade") : protocol_find("h2"),
                       (struct span){bytes + 1, length - 1});
    return 0;
}
