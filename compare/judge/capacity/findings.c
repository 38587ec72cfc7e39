#include "compare/judge/capacity/findings.h"

#include <string.h>

/* With this share of its slots in use at the answer, the load has little room to grow. */
#define CROWDED_SHARE 0.7

static void finding_keep(struct capacity_arm *arm, struct finding finding, struct arena *arena)
{
    for (size_t i = 0; i < arm->finding_count; i++)
        if (strcmp(arm->findings[i].code, finding.code) == 0)
            return;
    arm->findings = arena_extend(arena, arm->findings, arm->finding_count, sizeof *arm->findings);
    arm->findings[arm->finding_count++] = (struct finding){
        finding.code, arena_string(arena, finding.message), arena_string(arena, finding.next_step),
        arena_string(arena, finding.log_tail)};
}

static bool finding_matters(const char *code, const struct attempt *attempt, bool is_decisive)
{
    /* Overload is what a search sets out to cause. */
    if (strcmp(code, "cannot_sustain_rate") == 0)
        return false;
    return is_decisive || attempt->outcome == ATTEMPT_INVALID ||
           strcmp(code, "server_crashed") == 0;
}

static void findings_of_answer(struct capacity_arm *arm, const struct attempt *attempt,
                               struct arena *arena)
{
    double slots = (double)arm->first->plan.connections * attempt->streams;
    double in_flight = attempt->rate * attempt->service_ns / 1e9;
    if (in_flight >= CROWDED_SHARE * slots)
        finding_keep(
            arm,
            (struct finding){"concurrency_bound",
                             arena_format(arena,
                                          "The connections may be the limit (%.0f of at most %.0f "
                                          "requests in flight).",
                                          in_flight, slots),
                             "To find the server's capacity, add connections or streams (-c, -m).",
                             NULL},
            arena);
    double needed = capacity_samples_needed(&arm->first->rules);
    if ((double)attempt->samples < needed / 2)
        finding_keep(arm,
                     (struct finding){
                         "few_samples",
                         arena_format(arena,
                                      "A limited percentile rests on few requests (%.0f a trial, "
                                      "where it needs %.0f).",
                                      (double)attempt->samples, needed),
                         "Use longer trials (-d).", NULL},
                     arena);
}

void capacity_findings_collect(struct capacity_arm *arm, const struct result *result,
                               struct arena *arena)
{
    struct bracket bracket = search_bracket(&arm->search);
    for (size_t i = 0; i < arm->attempt_count; i++) {
        bool is_decisive = (bracket.met && bracket.met->latest == i) ||
                           (bracket.missed && bracket.missed->latest == i);
        struct judgement judgement;
        judgement_make(&judgement, result, arm->attempts[i].index);
        for (size_t each = 0; each < judgement.finding_count; each++)
            if (finding_matters(judgement.findings[each].code, &arm->attempts[i], is_decisive))
                finding_keep(arm, judgement.findings[each], arena);
        judgement_free(&judgement);
    }
    if (bracket.met)
        findings_of_answer(arm, &arm->attempts[bracket.met->latest], arena);
}
