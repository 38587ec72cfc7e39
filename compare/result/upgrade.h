/* Keeps results and scripts of earlier releases working. */
#pragma once

#include "compare/result/result.h"

/* Derives the facts that an earlier release did not store as such. */
void result_upgrade(struct result *result);

/* Repeats the facts of each capacity trial among its params, where scripts may read them. Call it
 * after the secrets are taken out, so that their keys are never masked. */
void result_add_old_params(struct result *result);
