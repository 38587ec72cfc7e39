/* Bounded waivers of a gate. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"

struct circumstances {
    const char *started; /* the result's time, or NULL */
    bool is_last_look;
    bool has_failure; /* a rule about the servers applies, whatever the metrics say */
};

/* Sets the waiver of each metric that has an exception, once the gates are judged. Of several
 * exceptions for one metric, the one that comes nearest to applying stands. */
void exceptions_judge(struct judgement *judgement, const struct evidence *evidence,
                      struct circumstances circumstances);

/* "up to 25% and 3.00 s, when release=1.2, until 2027-01-31" */
void exception_describe(const struct exception *exception, struct text *out);
