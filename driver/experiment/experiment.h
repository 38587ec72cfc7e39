/* Runs one case: a pilot, then rounds until the judge has seen enough. `run` is an experiment with
 * one arm. */
#pragma once

#include "compare/result/result.h"

/* Told of the plan before the first round, and of each round after it. */
struct observer {
    void (*on_pilot)(const struct result *result, size_t index);
    void (*on_plan)(const struct result *result, size_t index);
    void (*on_round)(const struct result *result, size_t index);
};

/* A result with this machine's facts, and room for `case_count` cases. */
void experiment_open_result(struct result *result, const char *command, size_t case_count);

/* Checks all that can be checked without starting or sending anything, and gives the plan as far
 * as it is known without a pilot. */
MUST_CHECK bool experiment_check(const struct scenario *scenario, struct plan *plan,
                                 struct error *error);

/* Adds a case to `result`; whatever goes wrong is recorded there. Once `stop_descriptor` is
 * readable it winds up with what it has. `observer` may be NULL. */
void experiment_run(const struct scenario *scenario, struct result *result, int stop_descriptor,
                    const struct observer *observer);
