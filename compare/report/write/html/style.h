/* The page's style sheet. */
#pragma once

#include "scenarios/base/text.h"

void style_write(struct text *out);
