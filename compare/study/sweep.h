/* The study behind `run` and `compare`: each scenario is one case, and the worst verdict counts. */
#pragma once

#include "compare/study/study.h"

extern const struct study sweep_study;

/* Its conclusion, for any study whose cases each answer for themselves. */
struct conclusion sweep_conclude(const struct result *result, const struct judgement *judgements,
                                 struct arena *arena);
