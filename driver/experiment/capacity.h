/* Runs the trials of a capacity search, each as a case of its own. */
#pragma once

#include "compare/judge/capacity/capacity.h"
#include "driver/experiment/experiment.h"

/* The room that a result needs for the scenario's trials. */
size_t capacity_cases_max(const struct scenario *scenario);

/* Searches for each arm's rate, the arms taking trials in turn, until all are settled, the time is
 * up or `stop_descriptor` is readable. `on_trial`, which may be NULL, is called after each. */
void capacity_run(const struct scenario *scenario, const struct builds *builds,
                  struct result *result, int stop_descriptor, const struct observer *observer,
                  void (*on_trial)(const struct capacity_arm *arm));
