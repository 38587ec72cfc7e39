/* The trend over stored comparisons: each scenario's changes, added up commit by commit. */
#pragma once

#include "compare/study/study.h"

extern const struct study history_study;
