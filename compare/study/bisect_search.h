/* Goes through a bisection from its start, as far as its comparisons so far allow.
 *
 * A span of commits that may hold more than a gate's margin is halved. A short comparison, a probe,
 * measures its first half, and the second has the rest. Both halves are followed up, so every
 * culprit is found. Probes only steer: a commit is blamed by a full comparison with its parent. */
#pragma once

#include "compare/judge/judgement.h"
#include "compare/study/ancestry.h"

enum {
    SUSPECTS_MAX = 4
};

/* How thoroughly two commits are compared. */
enum effort {
    EFFORT_NONE,
    EFFORT_SHORT_PROBE,
    EFFORT_PROBE,
    EFFORT_LONG_PROBE,
    EFFORT_FULL,
    EFFORT_PROFILE
};

struct effort_info {
    const char *name; /* a case's `step` */
    uint32_t rounds;  /* 0: those of the scenario */
};

const struct effort_info *effort_info(enum effort effort);

struct comparison {
    size_t from, to;
    enum effort effort;
};

/* The commits after `from`, up to `to`. */
struct stretch_found {
    size_t from, to, count;
    size_t case_index; /* of the full comparison, if there was one; otherwise SIZE_MAX */
    double change;     /* in the first of the suspects */
    const char *why;   /* of one that is undecided */
};

struct stretches {
    struct stretch_found *items;
    size_t count;
};

struct bisection {
    struct ancestry ancestry;
    const struct judgement *whole; /* of the good commit against the bad; NULL until that is done */
    bool is_regression;            /* by that */
    /* The gates that failed there, the surest first. With none, the bad commit fails requests. */
    const struct metric_judgement *suspects[SUSPECTS_MAX];
    size_t suspect_count;
    const char **skipped; /* for each commit: why it cannot be measured, or NULL */

    struct stretches culprits;  /* each of one commit */
    struct stretches cleared;   /* within the margins */
    struct stretches undecided; /* those that are still to be measured too */
    bool is_creep;              /* the cleared stretches add up to a regression */
    struct comparison wanted;   /* the next; with EFFORT_NONE, the search is over */
};

struct bisection bisection_replay(const struct result *result, const struct judgement *judgements,
                                  struct arena *arena);

/* The index of the case that is this comparison, or SIZE_MAX. */
size_t bisection_find_case(const struct bisection *bisection, const struct result *result,
                           struct comparison comparison);

/* The gate that a comparison failed most surely, or else its error rate. */
const struct metric_judgement *bisection_blamed_metric(const struct judgement *judgement);
