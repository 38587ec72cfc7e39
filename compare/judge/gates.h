/* The verdict on each metric. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* Fills in the metrics of a judgement whose arms are summarised, spending `weight` of the 5%.
 * The chance of a false regression is shared with the other `cases` - 1; a false pass needs no
 * sharing, since the whole passes only if each case does.
 * Without `describe_all`, metrics that cannot affect the verdict are left as not measured. */
void gates_judge(struct judgement *judgement, const struct evidence *evidence, double weight,
                 size_t cases, bool describe_all);
