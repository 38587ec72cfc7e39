/* Why a metric has no verdict. */
#pragma once

enum gap {
    GAP_NONE,
    GAP_NOT_ASKED,
    GAP_UNLIKE_RUNS,
    GAP_NO_ROUNDS,
    GAP_FEW_ROUNDS,
    GAP_FEW_FIGURES,
    GAP_NO_DRIFT,
    GAP_NO_START,
    GAP_NO_REQUESTS,
    GAP_NO_SUCCESSES,
    GAP_FEW_REQUESTS,
    GAP_NO_CPU,
    GAP_NO_COUNTER,
    GAP_NO_MEMORY,
    GAP_WRONG_PROCESS,
    GAP_UNLIKE_METERS,
    GAP_LOST_FIGURES,
    GAP_UNEQUAL_WORK,
    GAP_FIXED_RATE,
    GAP_ZERO_BASELINE,
    GAP_DRIVER_BOUND,
    GAP_DRIVER_GOT_LESS,
    GAP_AMONG_TIMEOUTS,
    GAP_UNFINISHED_DIFFERS,
    GAP_COUNT
};

/* A clause that explains it; NULL for GAP_NONE. */
const char *gap_explain(enum gap gap);

/* The same in a few words, for a headline. */
const char *gap_summary(enum gap gap);
