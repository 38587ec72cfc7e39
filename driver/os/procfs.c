#include "driver/os/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scenarios/base/units.h"

enum {
    FILE_BYTES_MAX = 16 * 1024 * 1024
};

bool procfs_read(struct text *contents, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);

    text_free(contents);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char block[4096];
    ssize_t length;
    while ((length = read(file, block, sizeof block)) > 0 && contents->length < FILE_BYTES_MAX)
        text_append(contents, block, (size_t)length);
    close(file);
    if (length != 0)
        text_free(contents);
    return length == 0;
}

const char *procfs_field(const struct text *contents, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = text_string(contents); *line;) {
        size_t gap = strncmp(line, key, length) == 0 ? strspn(line + length, " \t:") : 0;
        if (gap > 0)
            return line + length + gap;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return NULL;
}

double procfs_number(const struct text *contents, const char *key)
{
    const char *field = key ? procfs_field(contents, key) : text_string(contents);
    if (!field)
        return NAN;
    char *end;
    double number = strtod(field, &end);
    return end == field ? NAN : number;
}

double procfs_read_number(const char *folder, const char *name, const char *key)
{
    struct text contents = {0};
    procfs_read(&contents, "%s/%s", folder, name);
    double number = procfs_number(&contents, key);
    text_free(&contents);
    return number;
}

double procfs_tick_ns(void)
{
    return (double)NS_PER_S / (double)sysconf(_SC_CLK_TCK);
}
