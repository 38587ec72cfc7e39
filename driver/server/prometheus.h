/* A server's use as it reports it itself, in the Prometheus text format. */
#pragma once

#include "compare/result/usage.h"
#include "driver/server/page.h"

MUST_CHECK bool prometheus_read(struct page *page, struct usage *usage, struct error *error);

/* The sum of a metric's series, such as one for each worker. NaN if there is none. */
double prometheus_sum(const char *exposition, const char *name);
