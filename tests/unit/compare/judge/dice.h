/* Seeded noise. */
#pragma once

#include <math.h>

#include "scenarios/base/random.h"

struct dice {
    uint64_t key, index;
};

static inline double uniform(struct dice *dice)
{
    return random_fraction(random_at(dice->key, dice->index++));
}

static inline double normal(struct dice *dice)
{
    double radius = sqrt(-2 * log(uniform(dice)));
    return radius * cos(2 * M_PI * uniform(dice));
}

static inline size_t below(struct dice *dice, size_t count)
{
    return random_at(dice->key, dice->index++) % count;
}
