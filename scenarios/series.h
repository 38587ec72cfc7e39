/* Series in the Prometheus text format: a name, and perhaps labels, as in gc_total{kind="major"}.
 */
#pragma once

#include <stdbool.h>

/* Whether it is a name with nothing after it but labels that are each equal to a quoted value. */
bool series_is_valid(const char *selector);

/* If the series that starts a page's line has the selector's name and all its labels, returns what
 * follows the series; otherwise NULL. The line ends at a line end or a NUL. */
const char *series_match(const char *selector, const char *line);
