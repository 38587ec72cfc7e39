#include "driver/cli/commands.h"
#include "driver/cli/fixture.h"

int command_demo(const struct invocation *invocation)
{
    struct error error;
    if (!fixture_export(&error)) {
        command_complain(&error);
        return EXIT_USAGE;
    }
    return command_measure(invocation);
}
