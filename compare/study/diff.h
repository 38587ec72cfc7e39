/* The study behind `diff`: one unpaired comparison of two stored runs. Each round of a joined case
 * holds one arm only, so that nothing can take two of them for a pair. Cases that are not
 * comparable get a mismatch and no rounds. */
#pragma once

#include "compare/study/study.h"

extern const struct study diff_study;
