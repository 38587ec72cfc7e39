/* Judges a case. It is pure: it looks at nothing but the record. */
#pragma once

#include "compare/judge/judgement.h"

/* Judges the case at `index`. The judgement must not outlive the result. */
void judgement_make(struct judgement *judgement, const struct result *result, size_t index);

/* The same verdict for less work: only the metrics that bear on it, and no words or findings. */
void judgement_sketch(struct judgement *judgement, const struct result *result, size_t index);

/* Asked after every round of the case at `index`: false means "go on". It is true at a planned
 * look that decides, after the last planned round, and as soon as more rounds cannot help. */
bool verdict_is_reached(const struct result *result, size_t index);
