#include "driver/cli/sources.h"

#include <string.h>

#include "driver/cli/message.h"
#include "driver/source/revisions.h"

/* Both arms would then run the same files, and any change would pass. */
static void escape_warn(const struct invocation *invocation, const struct arm *arm)
{
    bool escapes =
        arm->revision.is_checked_out && (strstr(arm->start, arm->repository) ||
                                         (arm->build && strstr(arm->build, arm->repository)));
    if (escapes && arm->ref)
        message_write(invocation, "abload: warning: a command names the repository's own folder, "
                                  "which does not hold the ref's files; use relative paths\n");
}

bool sources_resolve(struct invocation *invocation)
{
    if (invocation->command == COMMAND_DEMO || invocation->command == COMMAND_CHECK)
        return true;
    for (size_t i = 0; i < invocation->scenario_count; i++) {
        struct scenario *scenario = &invocation->scenarios[i];
        struct error error;
        if (!revisions_resolve(scenario, &invocation->arena, &error) ||
            (invocation->command == COMMAND_BISECT &&
             !revisions_read_range(scenario, &invocation->arena, &error))) {
            message_complain(invocation, &error);
            return false;
        }
    }
    if (invocation->scenario_count)
        escape_warn(invocation, invocation->scenarios->arms);
    return true;
}
