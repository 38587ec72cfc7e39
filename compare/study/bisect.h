/* Finds the commits that made a server worse. */
#pragma once

#include "compare/study/study.h"

extern const struct study bisect_study;
