#include "compare/study/assessment.h"

#include "compare/judge/judge.h"
#include "compare/study/studies.h"

struct assessment assessment_make(const struct result *result)
{
    struct assessment made = {.result = result};
    made.cases = arena_allocate(&made.arena, result->case_count + 1, sizeof *made.cases);
    for (size_t i = 0; i < result->case_count; i++)
        judgement_make(&made.cases[i], result, i);
    made.conclusion = studies_find(result->command)->conclude(result, made.cases, &made.arena);
    return made;
}

void assessment_free(struct assessment *assessment)
{
    for (size_t i = 0; i < assessment->result->case_count; i++)
        judgement_free(&assessment->cases[i]);
    json_decref(assessment->conclusion.json);
    arena_free(&assessment->arena);
}
