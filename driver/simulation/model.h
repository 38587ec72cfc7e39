/* A simulated server. It works on one request at a time, in the order of their arrival. */
#pragma once

#include "driver/os/clock.h"
#include "scenarios/scenario.h"

enum start_shape {
    STARTS_NORMAL,
    STARTS_SKEWED,       /* exponential, with the tail on the slow side */
    STARTS_HEAVY_TAILED, /* Student's t with 4 degrees of freedom */
    STARTS_TWO_SPEEDS,   /* one in five is slow, and the rest nearly alike */
    STARTS_SHAPE_COUNT
};

/* What it is like. A member that is zero has no effect. */
struct model {
    double service_ns; /* CPU time for a request */
    uint64_t delay_ns; /* a wait after that, in which it serves others */
    double noise;      /* each request's time is off by up to this share, either way */

    /* Each start has a speed of its own. The logarithm of its cost has a mean of zero, and this
     * deviation and shape. */
    double start_noise;
    enum start_shape start_shape;
    uint64_t startup_ns;
    double startup_cpu_ns;
    uint64_t young_ns,
        young_delay_ns; /* for that long after its start, the delay is this much more */
    /* Service starts `cold_factor` times as dear, and falls to normal over `cold_ns` of work. */
    double cold_factor, cold_ns;

    uint64_t stall_ns, stall_every_ns; /* it does nothing in the last part of each period */
    double bucket_rate, bucket_size;   /* a reply takes a token, and tokens gather at rest too */
    double idle_cores;                 /* what it burns whenever it is not paused */
    double leak_bytes;                 /* for each request */
    double error_share;                /* of requests, which get a 503 at no cost */
    uint32_t failing_request;          /* counted from 1: that share is of this one alone */
    const double *costs;               /* for each request of the mix, a factor on `service_ns` */

    /* By the simulation's clock, whatever its starts. */
    uint64_t hang_from_ns, hang_ns;
    uint64_t crash_at_ns;
    bool needs_machine_alone; /* it does not start while the other server is up */
};

/* One start of it. */
struct model_server {
    const struct model *model;
    uint64_t key;
    double speed_factor;
    uint64_t requests;
    uint64_t exposed;     /* those that could fail */
    uint64_t grown_ns;    /* when it is no longer young */
    uint64_t free_ns;     /* when it will have done all that it was sent */
    double work_ns;       /* on requests, so far */
    double token_time_ns; /* when the bucket was, or would have been, empty */
};

struct model_reply {
    uint64_t time_ns;
    uint16_t status;
};

struct model_server model_start(const struct model *model, uint64_t key, uint64_t now_ns);

/* The first moment from `time_ns` on at which it neither stalls nor hangs. */
uint64_t model_awake_ns(const struct model *model, uint64_t time_ns);

/* Requests must come in the order of `arrival_ns`. The machine is `slowdown` times as slow as it
 * can be. */
struct model_reply model_serve(struct model_server *server, uint32_t request, uint64_t arrival_ns,
                               double slowdown);

/* A standard normal value that follows from the key. */
double model_normal(uint64_t key);
