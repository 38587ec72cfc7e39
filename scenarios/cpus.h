/* A set of CPUs, written as in "0-3,8". */
#pragma once

#include <stdint.h>

#include "scenarios/base/text.h"

enum {
    CPUS_MAX = 1024
};

struct cpus {
    uint64_t bits[CPUS_MAX / 64];
};

void cpus_add(struct cpus *cpus, unsigned cpu);
bool cpus_has(const struct cpus *cpus, unsigned cpu);
unsigned cpus_count(const struct cpus *cpus);
bool cpus_overlap(const struct cpus *a, const struct cpus *b);

/* The CPU at `index` in rising order, wrapping round. The set must not be empty. */
unsigned cpus_nth(const struct cpus *cpus, unsigned index);

MUST_CHECK bool cpus_parse(struct cpus *cpus, const char *string, struct error *error);
void cpus_format(const struct cpus *cpus, struct text *out);
