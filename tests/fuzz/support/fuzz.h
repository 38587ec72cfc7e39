/* What every fuzz target is made of. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "scenarios/base/error.h"

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* A target may define the first, which may fall back on the second. Only libFuzzer has that. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t capacity) __attribute__((weak));

/* Aborts, which is how a target reports a broken invariant. */
_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1);

#define fuzz_require(condition)                                                                    \
    ((condition) ? (void)0 : fuzz_fail("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

/* Fails unless the text is UTF-8 in which the only control character is the newline. */
void fuzz_require_printable(const char *bytes, size_t length);

/* An input can name any path, so in a target file_read() opens nothing: every file holds these
 * bytes, which must stay valid while it is called, unless its path contains "absent". */
void fuzz_files_fill(const uint8_t *bytes, size_t length);
