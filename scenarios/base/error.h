/* A failure in words that a user can act on. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char message[1024];
};

/* Sets the message. One that is too long loses its middle, since the cause often comes last.
 * Always returns false, for `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_set_list(struct error *error, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Puts context and ": " before the current message. Always returns false. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Ends the program with a message, after an allocation has failed. */
_Noreturn void memory_exhausted(void);
