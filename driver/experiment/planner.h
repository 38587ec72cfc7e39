/* From a scenario, and what the pilot saw, to the one plan that both arms get. All pure. */
#pragma once

#include "compare/result/plan.h"
#include "driver/engine/schedule.h"
#include "driver/experiment/extras.h"
#include "driver/server/pinning.h"

/* The independent streams of randomness under a round's key. The phases take the first numbers. */
enum {
    STREAM_WARMUP = PHASE_COUNT,
    STREAM_LAUNCH,  /* which server starts first */
    STREAM_CONNECT, /* which is connected to first */
    STREAM_ORDER    /* under a phase's key: which arm goes first in each pair of slices */
};

/* Of a pilot that has seen nothing. */
struct pilot_extras planner_no_extras(void);

/* The plan as far as the scenario decides it. Times left to the pilot are TIME_AUTO. */
struct plan planner_draft(const struct scenario *scenario, const struct pinning *pinning,
                          uint64_t seed);

bool planner_needs_pilot(const struct scenario *scenario);

/* The requests per second of a closed loop with think time, by Little's law. */
double planner_users_throughput(const struct plan *plan, double latency_ns);

/* Half of what the slower arm managed, unless the scenario gives the rate. */
void planner_choose_rate(struct plan *plan);

/* Decides everything that is still open. */
void planner_finish(struct plan *plan, const struct scenario *scenario,
                    const struct pilot_extras *extras);

/* The same for a case that ends before its first round: a rate left to the pilot stays unknown. */
void planner_give_up(struct plan *plan, const struct scenario *scenario,
                     const struct pilot_extras *extras);

enum phase planner_first_phase(const struct plan *plan);

/* Fixed work with no warm-up measures a cold start, so each phase needs fresh servers. */
bool planner_is_cold(const struct plan *plan);

/* Whether each arm has its whole round before the other begins. */
bool planner_is_one_by_one(const struct plan *plan);

/* A phase's kind of load, for a time. */
struct schedule planner_schedule(const struct plan *plan, enum phase phase, uint64_t round_key,
                                 uint64_t duration_ns);

/* Where ${seq} starts, so that no server sees a value twice. Rounds count from 1, and the first
 * one's first measured phase starts at 0. */
uint64_t planner_first_seq(const struct plan *plan, size_t round, enum phase phase, bool is_warmup);
uint64_t planner_pilot_seq(uint32_t schedule_number);
