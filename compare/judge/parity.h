/* Whether the arms did the same kind of work: what they negotiated, and how they succeeded. */
#pragma once

#include "compare/judge/summary.h"

/* True if the arms differ in a trait that may not differ. Each such trait is described in `out`. */
bool parity_is_broken(const struct arm_summary arms[ARMS_MAX], const struct rules *rules,
                      struct text *out);

/* Whether a request's replies are more than `factor` times as large in one arm as in the other. If
 * so, writes the first such request's sizes to `out`. */
bool parity_bodies_differ(const struct arm_summary arms[ARMS_MAX], const struct result_case *source,
                          double factor, struct text *out);
