/* What the pilot learns that is not part of the plan. */
#pragma once

#include "driver/experiment/steady.h"

/* The pilot times the way to near full speed; this covers the rest. */
#define WARMUP_ALLOWANCE 1.25

/* What the pilot saw besides `plan.pilot`. */
struct pilot_extras {
    double paced_latency_ns; /* the slower arm's mean, at the equal-load rate; or NaN */
    double usual_latency_ns; /* the same at saturation, in a typical slice; or NaN */
    double resolution_ns;    /* of the coarser CPU meter; or NaN */
    uint64_t startup_ns;     /* to bring all arms up and down once */
    struct ratio latency, cpu;
    uint64_t warmup_requests;  /* that took the arms to full speed */
    double warming_rest_cores; /* what an arm used at rest, while it warmed up */
};
