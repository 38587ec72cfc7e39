#include "compare/result/upgrade.h"

#include <stdlib.h>
#include <string.h>

/* Version 0.1.0 had a trial's `capacity` only among its params. */
#define PARAM_SCENARIO "capacity.scenario"
#define PARAM_REPETITIONS "capacity.repetitions"

/* Version 0.1.0 told a failed build from a failed start only in words. */
static void round_arm_upgrade(struct round_arm *arm)
{
    static const char words[] = "its `build`";
    arm->has_failed_build |= arm->fate == FATE_NOT_STARTED && arm->fate_detail &&
                             strncmp(arm->fate_detail, words, sizeof words - 1) == 0;
}

static void capacity_upgrade(struct capacity_facts *capacity, const struct pairs *params)
{
    const char *repetitions = pairs_find(params, PARAM_REPETITIONS);
    if (!capacity->scenario)
        capacity->scenario = pairs_find(params, PARAM_SCENARIO);
    if (!capacity->repetitions && repetitions)
        capacity->repetitions = (uint32_t)strtoul(repetitions, NULL, 10);
}

/* Version 0.1.0 had the scenario's name only within the case's: "shop [size=1]". */
static const char *scenario_name_derive(const struct result_case *record, struct arena *arena)
{
    const char *name = record->capacity.scenario ? record->capacity.scenario : record->name;
    const char *bracket = record->params.count ? strstr(name, " [") : NULL;
    return bracket ? arena_copy(arena, name, (size_t)(bracket - name)) : name;
}

void result_upgrade(struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++) {
        struct result_case *record = &result->cases[i];
        capacity_upgrade(&record->capacity, &record->params);
        if (!record->plan.method)
            record->plan.method = METHOD_FOUR_LOOKS;
        if (!record->scenario)
            record->scenario = scenario_name_derive(record, &result->arena);
        for (size_t round = 0; round < record->round_count; round++)
            for (size_t arm = 0; arm < ARMS_MAX; arm++)
                round_arm_upgrade(&record->rounds[round].arms[arm]);
    }
}

void result_add_old_params(struct result *result)
{
    struct arena *arena = &result->arena;
    for (size_t i = 0; i < result->case_count; i++) {
        struct result_case *record = &result->cases[i];
        if (!record->capacity.scenario)
            continue;
        pairs_add(&record->params, arena, PARAM_SCENARIO, record->capacity.scenario);
        pairs_add(&record->params, arena, PARAM_REPETITIONS,
                  arena_format(arena, "%u", record->capacity.repetitions));
    }
}
