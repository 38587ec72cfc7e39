/* What settles a case whatever its metrics say. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

struct obstacle {
    enum verdict verdict; /* invalid or regression; VERDICT_PASS when there is none */
    const char *headline;
    bool is_certain; /* more rounds cannot change it */
};

/* The first obstacle in the order of verdicts. It needs only the arms' counts. */
struct obstacle obstacle_find(const struct arm_summary arms[ARMS_MAX],
                              const struct evidence *evidence);
