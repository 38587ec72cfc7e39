/* The processes of a server whose keeper was killed. */
#pragma once

#include "driver/os/process.h"

/* A process is the server's if it matches any one of these. */
struct traces {
    const struct processes *seen; /* the keeper's tree, as last listed */
    pid_t session;
    const char *folder; /* this start's $ABLOAD_TMP, in a process's environment */
};

/* Kills them and their descendants, and waits a moment for them to be gone. */
void strays_kill(const struct traces *traces);
