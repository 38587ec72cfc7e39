#include "scenarios/input/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t max_mib, struct text *contents, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "%s", strerror(errno));
    char block[16384];
    while (contents->length <= max_mib << 20 && !feof(file) && !ferror(file))
        text_append(contents, block, fread(block, 1, sizeof block, file));
    bool is_read = !ferror(file) || error_set(error, "%s", strerror(errno));
    fclose(file);
    if (contents->length > max_mib << 20)
        return error_set(error, "the file is larger than %zu MiB", max_mib);
    return is_read;
}

bool file_check(const char *path, bool is_folder, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, is_folder ? X_OK : R_OK) != 0)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    if ((S_ISDIR(status.st_mode) != 0) != is_folder)
        return error_set(error, "%s is %s folder", path, is_folder ? "not a" : "a");
    return true;
}

static const char *path_trim(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (strcmp(path_trim(a), path_trim(b)) == 0)
        return true;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
