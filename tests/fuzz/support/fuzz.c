#include "tests/fuzz/support/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/text.h"

void fuzz_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void fuzz_require_printable(const char *bytes, size_t length)
{
    for (size_t start = 0; start < length;) {
        const char *newline = memchr(bytes + start, '\n', length - start);
        size_t line_length = newline ? (size_t)(newline - bytes) - start : length - start;
        struct text escaped = {0};
        text_add_printable(&escaped, bytes + start, line_length);
        if (escaped.length != line_length)
            fuzz_fail("this line was written without its escapes: %s", text_string(&escaped));
        text_free(&escaped);
        start += line_length + 1;
    }
}

/* A global, since file_read() has no argument that could carry it. */
static struct {
    const uint8_t *bytes;
    size_t length;
} every_file;

void fuzz_files_fill(const uint8_t *bytes, size_t length)
{
    every_file.bytes = bytes;
    every_file.length = length;
}

/* The linker puts this in the place of file_read(). */
bool fuzz_file_read(const char *path, size_t max_mib, struct text *contents,
                    struct error *error) __asm__("__wrap_file_read");

bool fuzz_file_read(const char *path, size_t max_mib, struct text *contents, struct error *error)
{
    (void)max_mib;
    if (strstr(path, "absent"))
        return error_set(error, "No such file or directory");
    text_append(contents, every_file.bytes, every_file.length);
    return true;
}
