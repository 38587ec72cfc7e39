/* What abload exits with. */
#pragma once

enum exit_status {
    EXIT_PASS = 0,
    EXIT_REGRESSION = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
    EXIT_INVALID = 4,
    EXIT_SIGNALLED = 128, /* plus the signal's number */
};
