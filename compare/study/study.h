/* A study stands above the cases of a result: it proposes the next case to measure, or makes cases
 * of stored results, and it concludes from them. It does no I/O and keeps no state, so a stored
 * result gives the same conclusion as it did when it was measured. */
#pragma once

#include "compare/study/conclusion.h"
#include "scenarios/invocation.h"

/* How far the study of one scenario has come. */
struct study_state {
    const struct scenario *scenario; /* as the user gave it */
    const struct result *result;
    size_t first_case;                  /* those from here on were measured for this scenario */
    const struct judgement *judgements; /* of each case of the result, if the study is adaptive */
    uint64_t elapsed_ns;                /* since its first case began */
};

/* A case to measure. */
struct proposal {
    struct scenario scenario;
    /* For its record. */
    struct capacity_facts capacity;
    const char *step;
};

/* A study has either the operations that measure or those that combine; the rest are NULL. */
struct study {
    /* The most cases that it will propose for one scenario. */
    size_t (*cases_max)(const struct scenario *scenario);
    /* False if there is no next case. What the proposal does not borrow lives in `arena`. */
    bool (*propose)(const struct study_state *state, struct proposal *next, struct arena *arena);
    /* Only of an adaptive study, whose proposals depend on how earlier cases went: a line on the
     * latest case, which is shown in place of that case's own plan and progress. It quotes nothing,
     * since the record still holds secrets then. */
    void (*describe_latest)(const struct study_state *state, struct text *line);

    /* Whether it can use a stored result, which was read from `path`. */
    bool (*accept)(const struct result *stored, const char *path, struct error *error);
    /* Makes one result of the stored ones, of which there is one for each of the invocation's
     * `result_paths`. It borrows from them, and the caller frees it whatever the outcome. */
    bool (*combine)(struct result *combined, const struct result *stored,
                    const struct invocation *invocation, struct error *error);

    /* `judgements` has one item for each case. The conclusion borrows from them and from the
     * result, and the rest of it lives in `arena`, but for `json`, which the caller owns. */
    struct conclusion (*conclude)(const struct result *result, const struct judgement *judgements,
                                  struct arena *arena);
};
