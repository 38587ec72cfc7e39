/* Puts stored results side by side in one, in which each case keeps the verdict that it had. */
#pragma once

#include "compare/result/result.h"

/* Adds the cases of `stored` as a part. `joined` then borrows from it. Each is named after the
 * file, and has its whole earlier name as its `scenario`. */
void result_join(struct result *joined, const struct result *stored, const char *path);

/* "AMD EPYC, 2 CPUs, x86_64" */
const char *host_describe(const struct host *host, struct arena *arena);
