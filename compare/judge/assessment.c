#include "compare/judge/assessment.h"

#include <stdlib.h>

#include "compare/judge/capacity/capacity.h"

struct assessment assessment_make(const struct result *result)
{
    struct judgement *cases = memory_allocate(result->case_count + 1, sizeof *cases);
    enum verdict worst = result->case_count ? VERDICT_PASS : VERDICT_INVALID;
    for (size_t i = 0; i < result->case_count; i++) {
        judgement_make(&cases[i], result, i);
        if (cases[i].verdict > worst)
            worst = cases[i].verdict;
    }
    return (struct assessment){result, cases,
                               result_is_capacity(result) ? capacity_verdict(result) : worst};
}

void assessment_free(struct assessment *assessment)
{
    for (size_t i = 0; i < assessment->result->case_count; i++)
        judgement_free(&assessment->cases[i]);
    free(assessment->cases);
}
