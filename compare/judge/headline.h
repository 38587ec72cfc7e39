/* A judgement in words. The strings live in the evidence's arena. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

/* One clause for each gate and each limit in trouble, the bad news first. */
const char *headline_write(const struct judgement *judgement, const struct evidence *evidence);

/* The smallest next experiment, which may be that of the gravest finding; or NULL. */
const char *headline_next_step(const struct judgement *judgement, const struct evidence *evidence,
                               bool has_obstacle);
