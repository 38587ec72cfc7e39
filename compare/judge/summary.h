/* One arm's rounds, pooled. */
#pragma once

#include "compare/result/result.h"

struct arm_summary {
    /* Sums over every phase of every round, complete or not. The pilot counts only when there is
     * no other round. */
    struct counts counts; /* outcomes, connections, handshakes and what was negotiated */
    const char *causes[ERROR_CLASS_COUNT]; /* the first of each class, or NULL */
    struct status_count *statuses;         /* in rising order */
    size_t status_count;
    double error_rate; /* failed / (ok + failed); NaN with neither */

    /* From the credited rounds, and the phase that gives each figure. NaN or empty if unknown. */
    double throughput;
    double cpu_per_request_ns;
    bool is_wrong_process; /* what was metered used too little CPU to be the server */
    struct distribution latency, service, send_lag, failure;
    struct distribution connect, handshake; /* of every phase, since connections are few */
    uint64_t latency_timeouts;              /* how many entries of `latency` are lower bounds */
    struct usage usage; /* sums, but for the peak memory, which is the highest */

    /* One per request name: outcomes as in `counts`, latency as in `latency`. */
    struct request_sample *requests;
    /* Likewise, one for each of the case's journeys, and all of them together. */
    struct journey_sample *journeys, all_journeys;

    struct example *examples; /* of every round that counts, in the order that they were seen */
    size_t example_count;
};

/* What the summary points to lives in `arena` or in the result. */
struct arm_summary summary_pool(const struct result_case *result_case, size_t arm,
                                struct arena *arena);

/* Of one request, or of ALL_REQUESTS. */
const struct distribution *summary_latency(const struct arm_summary *summary, uint32_t request);

/* Whether this arm's requests were resent more often than the other's, beyond chance. */
bool summary_resends_more(const struct arm_summary arms[ARMS_MAX], size_t arm);

/* The same as summary_pool(), but cheap: it leaves the distributions empty. */
struct arm_summary summary_count(const struct result_case *result_case, size_t arm,
                                 struct arena *arena);
