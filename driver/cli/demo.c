#include "driver/cli/commands.h"
#include "driver/cli/fixture.h"

int command_demo(const struct invocation *invocation)
{
    struct error error;
    if (!fixture_export(&error)) {
        command_complain(&error);
        return EXIT_USAGE;
    }
    /* The regression is the point: the demo has failed only if it could not measure. */
    struct invocation demo = *invocation;
    demo.fail_on &= FAIL_ON_INVALID;
    return command_measure(&demo);
}
