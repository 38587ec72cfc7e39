/* A judgement in one line. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* The string lives in the evidence's arena. */
const char *headline_write(const struct judgement *judgement, const struct evidence *evidence);
