/* How many connections each arm took, and what they negotiated. */
#pragma once

#include "compare/judge/judgement.h"

/* A line for each arm, or one for both if they read the same. Nothing for plain HTTP/1.1 whose
 * connections were all kept, since the plan says as much. */
void connections_write(const struct judgement *judgement, const struct result_case *source,
                       struct text *out);
