/* Absolute limits, which are held against all credited rounds of the last arm together. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* Whether a limit needs the summary's distributions. */
bool limits_need_latency(const struct rules *rules);

/* Judges the limits, after the gates. It also gives a lone arm its pooled figures. */
void limits_judge(struct judgement *judgement, const struct evidence *evidence);
