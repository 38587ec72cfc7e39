/* The start of a failed reply, for a report. */
#pragma once

#include "compare/result/mask.h"
#include "compare/result/tally.h"
#include "driver/journey/reply.h"
#include "driver/journey/visit.h"

/* So much of a body is enough to mask what the excerpt would cut in two. */
enum {
    EXCERPT_SOURCE_BYTES = 2048
};

/* Adds the credentials that a reply hands out: its cookies, and fields such as "token". */
void excerpt_list_credentials(const struct reply *reply, struct strings *values,
                              struct arena *arena);

/* One printable line, without those or anything that the visit holds. That may be NULL. The
 * scenario's own secrets are left for the result's mask. */
void excerpt_write(const struct reply *reply, const struct visit *visit, char out[EXCERPT_SIZE]);
