#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "driver/cli/commands.h"

static bool demo_export_fixture(struct error *error)
{
    char own[PATH_MAX];
    char fixture[PATH_MAX + 32];
    size_t size = sizeof own;
    if (uv_exepath(own, &size) != 0)
        return error_set(error, "cannot find abload's own file: is /proc mounted?");
    snprintf(fixture, sizeof fixture, "%s/abload-fixture", dirname(own));
    if (access(fixture, X_OK) != 0)
        return error_set(error, "the demo needs %s, which is built and installed with abload",
                         fixture);
    return setenv("ABLOAD_FIXTURE", fixture, 1) == 0 || error_set(error, "out of memory");
}

int command_demo(const struct invocation *invocation)
{
    struct error error;
    if (!demo_export_fixture(&error)) {
        command_complain(&error);
        return EXIT_USAGE;
    }
    /* The regression is the point: the demo has failed only if it could not measure. */
    struct invocation demo = *invocation;
    demo.fail_on &= FAIL_ON_INVALID;
    return command_measure(&demo);
}
