/* The study behind `capacity`: for each arm of each scenario, a search for the highest rate that
 * meets the limits. The arms take trials in turn. */
#pragma once

#include "compare/study/study.h"

extern const struct study capacity_study;
