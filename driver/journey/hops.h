/* The forms in which a step is sent: with or without cookies, and as itself or after a redirect. */
#pragma once

#include "driver/journey/reply.h"
#include "scenarios/scenario.h"

enum hop {
    HOP_FIRST,
    HOP_SAME, /* to another path, with the same method and body */
    HOP_GET,  /* to another path, without them */
    HOP_COUNT
};

/* The step as it is sent on that hop. Its path and its cookies then come from a visit's extra
 * values, which follow `variable_count` others. */
struct request hop_derive(const struct request *step, enum hop hop, bool has_cookies,
                          size_t variable_count, struct arena *arena);

/* Whether a reply asks for another hop. */
bool hop_is_asked(const struct reply *reply);

/* The kind of hop that such a reply asks for, after one of kind `last`. */
enum hop hop_after(const struct request *step, enum hop last, const struct reply *reply);

/* The path and query that it leads to from `from`; NULL, with `why`, if that is not on the same
 * server. */
const char *hop_locate(const struct request *step, const struct url *from,
                       const struct reply *reply, struct arena *arena, struct error *why);
