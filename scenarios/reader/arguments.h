/* Reads a command line, and the files that it names, into an invocation. */
#pragma once

#include "scenarios/invocation.h"

enum invocation_status {
    INVOCATION_READY,
    INVOCATION_ANSWERED, /* --help or --version: `message` is for standard output */
    INVOCATION_REFUSED,  /* `message` lists every problem, one a line, for standard error */
};

/* Reads argv[1..]. `demo` takes flags only, and gets a comparison of two fixture servers, whose
 * commands name the program as "$ABLOAD_FIXTURE". Call invocation_free() whatever the status. */
MUST_CHECK enum invocation_status invocation_read(struct invocation *invocation, int argc,
                                                  const char *const *argv, struct text *message);
