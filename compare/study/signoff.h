/* One document from several stored results. Its verdict is their worst, and no figure of one is
 * ever added to another's. */
#pragma once

#include "compare/study/study.h"

extern const struct study signoff_study;
