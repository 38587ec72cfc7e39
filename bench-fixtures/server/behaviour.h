/* What a request costs and when its reply is due, whatever the protocol. */
#pragma once

#include "bench-fixtures/server/options.h"
#include "bench-fixtures/server/reply.h"
#include "bench-fixtures/server/stats.h"

/* One for the whole server, in memory that all its processes share. */
struct behaviour {
    struct fixture_options options;
    struct stats stats;
    uint64_t started_ns;
    _Atomic uint64_t cold_busy_ns;
    _Atomic uint64_t bucket_full_at_ns;
    _Atomic uint64_t deferred_requests;
};

/* Lasts until the program ends. NULL, with errno set, if there is no memory for it. */
struct behaviour *behaviour_create(const struct fixture_options *options);

/* Counts a complete request, does its work, and decides its reply. */
struct reply behaviour_serve(struct behaviour *behaviour, const char *path);

/* Blocks until the current stall, if there is one, is over. */
void behaviour_stall(const struct behaviour *behaviour);

/* A thread's body: does the work that requests deferred, in batches, for ever. */
void *behaviour_run_deferred(void *shared_behaviour);
