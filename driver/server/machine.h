/* This machine, as a result describes it. */
#pragma once

#include "compare/result/result.h"

/* Nothing in it names the machine or the user. Call before the thread is pinned. */
struct host machine_describe(struct arena *arena);
