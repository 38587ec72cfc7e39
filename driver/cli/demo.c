#include "driver/cli/commands.h"
#include "driver/cli/fixture.h"
#include "driver/cli/message.h"

int command_demo(const struct invocation *invocation)
{
    struct error error;
    if (!fixture_export(&error)) {
        message_complain(invocation, &error);
        return EXIT_USAGE;
    }
    return command_measure(invocation);
}
