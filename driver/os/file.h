/* What Linux can do to a file beyond POSIX. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Frees the disk space of the first `length` bytes, which then read as zeros. The size stays. False
 * if the file system cannot do that. */
bool file_discard_start(int descriptor, off_t length);
