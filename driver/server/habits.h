/* What has been learnt about metering a case's servers. It outlasts their restarts, so that each
 * lesson is paid for once. Zeroed, nothing has been. */
#pragma once

#include "driver/server/counter_step.h"
#include "scenarios/scenario.h"

struct arm_habits {
    struct error fault; /* why its meter does not read the whole server, or only it; or empty */
    struct counter_step step;
    bool was_watched;   /* while it was under load */
    bool is_confirmed;  /* the processes that are metered are those that serve */
    bool comes_to_rest; /* it has been seen to do nothing for a good while */
    bool spins;         /* a thread of it never sleeps */
    double rest_cores;  /* what it uses however long it rests */
};

struct habits {
    uint32_t deferring_round; /* the last in which a server went back to work after a pause */
    struct arm_habits arms[ARMS_MAX];
};
