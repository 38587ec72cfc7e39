/* Starts a program with default signals and timer slack, and only its standard descriptors. */
#pragma once

#include <sys/types.h>

#include "scenarios/cpus.h"

struct spawn {
    const char *path;
    const char *const *arguments, *const *environment; /* each ends with NULL */
    const char *cwd;                                   /* or NULL */
    const struct cpus *cpus;                           /* empty: those of the calling thread */
    int descriptors[3];                                /* -1 for /dev/null */
    bool own_session;                                  /* otherwise only its own process group */
};

/* -1 on failure, with errno set. */
pid_t spawn_program(const struct spawn *spawn);
