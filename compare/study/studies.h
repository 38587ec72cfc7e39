/* The table of studies. */
#pragma once

#include "compare/study/study.h"

/* The study behind a result's `command`, or NULL. */
const struct study *studies_find(const char *command);

/* result_read(), which also refuses a result that no study could have made. */
MUST_CHECK bool studies_read_result(struct result *result, const char *bytes, size_t length,
                                    struct error *error);
