/* Bad news that no gate or limit covers. It changes no verdict, but a report must open with it. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* CAUTION_NONE unless the case passes. */
enum caution caution_find(const struct judgement *judgement, const struct evidence *evidence);

/* Whether a metric without a gate is clearly and much worse. Of several that tell the same news,
 * such as the percentiles of latency, only one counts. */
bool caution_names_metric(const struct judgement *judgement, enum metric metric);

/* Whether the arms' replies differ so much in size that they can hardly say the same. If so, writes
 * the sizes to `out`. */
bool caution_names_bodies(const struct judgement *judgement, const struct result_case *source,
                          struct text *out);
