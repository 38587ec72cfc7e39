#include "compare/result/upgrade.h"

#include <string.h>

/* Version 0.1.0 told a failed build from a failed start only in words. */
static void round_arm_upgrade(struct round_arm *arm)
{
    static const char words[] = "its `build`";
    arm->has_failed_build |= arm->fate == FATE_NOT_STARTED && arm->fate_detail &&
                             strncmp(arm->fate_detail, words, sizeof words - 1) == 0;
}

void result_upgrade(struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        for (size_t j = 0; j < result->cases[i].round_count; j++)
            for (size_t arm = 0; arm < ARMS_MAX; arm++)
                round_arm_upgrade(&result->cases[i].rounds[j].arms[arm]);
}
