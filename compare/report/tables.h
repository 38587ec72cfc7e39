/* The figures of a text report. Each table begins with a blank line, and is left out if empty. */
#pragma once

#include "compare/judge/judgement.h"
#include "scenarios/base/units.h"

/* What tables in any format share: their rows, an arm's figure, and the word for a verdict. */
bool tables_show_metric(const struct metric_judgement *judged, enum metric metric);
struct quantity tables_arm_figure(const struct judgement *judgement, enum metric metric,
                                  size_t arm);
const char *tables_verdict_word(const struct metric_judgement *judged);

void tables_write_comparison(const struct judgement *judgement, struct text *out);
void tables_write_run(const struct judgement *judgement, const struct result_case *source,
                      struct text *out);
/* Minimum, median and maximum over rounds. */
void tables_write_rounds(const struct judgement *judgement, const struct result_case *source,
                         struct text *out);
