/* Why a metric cannot be judged. Each returns GAP_NONE if it finds nothing missing. */
#pragma once

#include "compare/judge/estimate.h"

/* Of an arm that had successes: why it has no CPU per request. */
enum gap missing_arm_cpu(const struct arm_summary *summary);

/* The same in words, with the meter's own cause if it gave one; or NULL. */
const char *missing_cpu_explain(const struct judgement *judgement, const struct evidence *evidence,
                                size_t arm);

/* Why the meter that the metric comes from is of no use. */
enum gap missing_meter(const struct judgement *judgement, const struct evidence *evidence,
                       enum metric metric);

/* Why the metric has no figures, or why those that it has say nothing about a change. */
enum gap missing_estimate(const struct evidence *evidence, enum metric metric,
                          const struct estimate *estimate);
