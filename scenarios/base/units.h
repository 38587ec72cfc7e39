/* Quantities as people write them. */
#pragma once

#include <stdint.h>

#include "scenarios/base/error.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* Each parser takes the whole string, and on failure quotes it and shows a right form. */

/* "250ms", "2m", "1.5 s"; a bare number is seconds. */
MUST_CHECK bool units_parse_time(const char *string, uint64_t *time_ns, struct error *error);
/* "20000", "10k", "10_000", "1.5M". */
MUST_CHECK bool units_parse_count(const char *string, uint64_t *count, struct error *error);
/* Like a count, but it may have a fraction: "0.5", "2.5k". */
MUST_CHECK bool units_parse_number(const char *string, double *number, struct error *error);
/* "512", "100k", "100KB" (1000), "64KiB" (1024). */
MUST_CHECK bool units_parse_size(const char *string, uint64_t *bytes, struct error *error);
/* "5%" and "5pp" are both 0.05. */
MUST_CHECK bool units_parse_fraction(const char *string, double *fraction, struct error *error);

/* Returned by value, so that `units_time(t).text` can be an argument to printf. */
struct quantity {
    char text[32];
};

/* Three significant digits and a unit: "96.2 us", "1.50 s", "14.3k", "12.0 MB". NaN is "-". */
struct quantity units_time(double time_ns);
struct quantity units_number(double number);
struct quantity units_size(double bytes);
/* Every digit, in groups: "20,000". */
struct quantity units_count(uint64_t count);
