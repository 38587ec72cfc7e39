/* The small text files of /proc and /sys. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "scenarios/base/text.h"

/* Replaces `contents` with the file that the format names. On failure it is left empty. */
bool procfs_read(struct text *contents, const char *format, ...) PRINTF_LIKE(2);

/* What follows `key` and its separator (blanks or a colon) at the start of a line, or NULL. */
const char *procfs_field(const struct text *contents, const char *key);

/* That field as a number, or with a NULL key the first word. NaN if there is none. */
double procfs_number(const struct text *contents, const char *key);

/* The same, of the file `name` in `folder`. */
double procfs_read_number(const char *folder, const char *name, const char *key);

/* The clock tick in which /proc counts CPU time. */
double procfs_tick_ns(void);
