/* Where a report goes. A file is written whole or not at all; a pipe or a device is written to
 * as it is. */
#pragma once

#include "scenarios/base/text.h"

/* "-", or another name for the same, such as /dev/stdout. */
bool output_is_standard(const char *path);

/* Whether writing there may wait on another process. */
bool output_is_stream(const char *path);

/* Whether writing one would replace the other, through links too and before either exists. */
bool output_is_same_file(const char *one, const char *other);

/* Finds out before the load starts whether the path can be written, and leaves nothing behind. */
MUST_CHECK bool output_check(const char *path, struct error *error);

/* A reader that has gone away, as `head` does, is no failure. */
MUST_CHECK bool output_write(const char *path, const struct text *contents, struct error *error);

/* Saves what could not be written in the folder for temporary files, and adds where to `error`. */
void output_rescue(const struct text *contents, struct error *error);
