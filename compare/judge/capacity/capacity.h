/* The answer of `abload capacity`, derived from its trials alone. */
#pragma once

#include "compare/judge/capacity/attempt.h"
#include "compare/judge/capacity/search.h"

/* The search for one arm of one scenario. A zeroed one has had no trial. */
struct capacity_arm {
    const char *scenario, *name;
    const struct result_case *first; /* trial */
    struct search search;            /* its rungs name trials by their place in `attempts` */
    struct attempt *attempts;
    size_t attempt_count;

    /* The rest is set by capacity_make(). */
    double rate, missed_rate; /* the bracket; NaN for an end that is not known */
    const char *why_missed;   /* or NULL */
    bool is_confirmed, is_driver_limited;
    bool is_complete; /* the search was not cut short */
    enum verdict verdict;
    const char *headline;
    struct finding *findings;
    size_t finding_count;
};

struct capacity {
    struct arena arena; /* owns what is not borrowed from the result */
    struct capacity_arm *arms;
    size_t arm_count;
    enum verdict verdict; /* the worst of the arms' */
    bool is_complete;
    const char *headline; /* for any format to lead with */
    const char *caveat;   /* with several arms; otherwise NULL */
};

/* Whether the cases are trials of a search, whose own verdicts are not the result's. */
bool result_is_capacity(const struct result *result);

/* Adds the case at `index` to an arm's search, and gives what it said. */
const struct attempt *capacity_arm_note(struct capacity_arm *arm, const struct result *result,
                                        size_t index, struct arena *arena);

/* The rate of the next trial: NaN for a closed loop, and 0 if there is to be none. */
double capacity_arm_next(const struct capacity_arm *arm);

/* It must not outlive the result. */
void capacity_make(struct capacity *capacity, const struct result *result);
void capacity_free(struct capacity *capacity);

enum verdict capacity_verdict(const struct result *result);
