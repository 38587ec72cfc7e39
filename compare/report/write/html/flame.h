/* A flame graph that grows downward, in plain elements: it needs no script. */
#pragma once

#include "compare/report/model/model.h"

void flame_write(const struct block *block, struct text *out);
