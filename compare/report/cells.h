/* What tables in any format share: which metrics get a row, and what a cell says. */
#pragma once

#include "compare/judge/breakdown.h"
#include "scenarios/base/units.h"

bool cells_show_metric(const struct metric_judgement *judged, enum metric metric);

/* After ">=" if it is only a lower bound. */
struct quantity cells_bounded_figure(enum metric metric, double value, bool is_lower_bound);
struct quantity cells_arm_figure(const struct judgement *judgement, enum metric metric, size_t arm);

/* Of a gated metric: "within margin", or "excepted". */
const char *cells_gate_word(const struct metric_judgement *judged);

/* Of any metric, where there is no colour: a regression is in capitals, and what has no gate is in
 * brackets or empty. */
const char *cells_verdict_word(const struct metric_judgement *judged);

/* The verdict's name, or "pass by exception". */
const char *cells_case_word(const struct judgement *judgement);

/* A latency of the portion, after ">=" if it falls among timeouts. */
struct quantity cells_portion_quantile(const struct portion *portion, double quantile);

/* Of a stage: "500/s", or "500/s to 2.00k/s". */
struct quantity cells_stage_rate(const struct portion *stage);
