/* Makes a scenario from curl commands, a HAR file, an access log, or vegeta or siege targets. */
#pragma once

#include "scenarios/base/text.h"

/* `path` is "-" for standard input. `url` replaces the scheme, host and port, unless it is NULL.
 * `messages` gets printable lines: what was left out, the variables to set and, if there is no
 * scenario, why. Neither text holds a secret. */
MUST_CHECK bool import_file(const char *path, const char *url, struct text *scenario,
                            struct text *messages);
