/* Few changes to bytes leave JSON valid, so this changes values. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Replaces, removes or repeats one value, in place. Returns the new length, or 0 with the bytes
 * untouched if they are not JSON or the outcome would not fit. */
size_t json_mutate(uint8_t *bytes, size_t length, size_t capacity, uint64_t seed);
