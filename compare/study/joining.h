/* Puts stored results side by side in one, in which each case keeps the verdict that it had. */
#pragma once

#include "compare/result/result.h"

/* Adds the cases of `stored` as a part. `joined` then borrows from it. */
void result_join(struct result *joined, const struct result *stored, const char *path);

/* "AMD EPYC, 2 CPUs, x86_64" */
const char *host_describe(const struct host *host, struct arena *arena);
