#include "driver/cli/fixture.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

bool fixture_export(struct error *error)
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
