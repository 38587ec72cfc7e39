/* What a reader should know about a measurement, and what to do about it. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* Adds the findings to a judgement whose metrics are judged. */
void findings_collect(struct judgement *judgement, const struct evidence *evidence);
