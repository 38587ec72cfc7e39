/* Checks a step's reply, and captures its values. One thread uses it. */
#pragma once

#include "driver/journey/reply.h"
#include "driver/journey/visit.h"
#include "scenarios/scenario.h"

struct inspector;

/* What it is given must outlive it. */
struct inspector *inspector_create(const struct request *steps, size_t count,
                                   const struct variables *variables);
void inspector_destroy(struct inspector *inspector);

/* False at the first check or capture that fails. `why` then quotes nothing of the server's. */
MUST_CHECK bool inspector_examine(struct inspector *inspector, size_t step,
                                  const struct reply *reply, struct draw draw, struct visit *visit,
                                  struct error *why);
