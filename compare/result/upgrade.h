/* Brings a result that an earlier release wrote up to date. */
#pragma once

#include "compare/result/result.h"

void result_upgrade(struct result *result);
