#include "driver/server/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/os/file.h"
#include "driver/os/procfs.h"
#include "driver/server/shell.h"
#include "scenarios/base/path.h"

enum {
    LOG_BYTES_MAX = 8 * 1024 * 1024,
    LOG_KEPT_BYTES = 1024 * 1024,
    LOG_TAIL_BYTES = 4096,
    LOG_TAIL_LINES = 20,
    STAT_BLOCK_BYTES = 512,
    OPEN_FOLDERS_MAX = 16,
};

const char *scratch_create(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char absolute[PATH_MAX];
    char *folder = NULL;
    if (realpath(parent, absolute))
        folder = mkdtemp(arena_format(arena, "%s/abload-XXXXXX", absolute));
    if (!folder) {
        error_set(error, "cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
        return NULL;
    }
    /* Workers that drop to another user, as nginx's do, must reach their files. */
    chmod(folder, 0711);
    return folder;
}

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

/* Some build tools make their folders read-only. */
static int entry_unlock(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_D && !(status->st_mode & S_IWUSR))
        chmod(path, S_IRWXU);
    return 0;
}

void scratch_remove(const char *folder)
{
    nftw(folder, entry_unlock, OPEN_FOLDERS_MAX, FTW_PHYS | FTW_MOUNT);
    nftw(folder, entry_remove, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static size_t prefix_length(const char *bytes, size_t length, const char *prefix)
{
    size_t size = strlen(prefix);
    return size <= length && memcmp(bytes, prefix, size) == 0 ? size : 0;
}

void scratch_expand(struct text *out, const char *bytes, size_t length, const char *folder,
                    uint16_t port)
{
    for (size_t at = 0; at < length;) {
        size_t port_length = prefix_length(bytes + at, length - at, "${PORT}");
        size_t folder_length = prefix_length(bytes + at, length - at, "${ABLOAD_TMP}");
        if (port_length > 0)
            text_format(out, "%u", port);
        else if (folder_length > 0)
            text_add(out, folder);
        else
            text_append(out, bytes + at++, 1);
        at += port_length + folder_length;
    }
}

static bool file_create(const char *path, const struct text *contents, mode_t mode)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    bool written = fchmod(fileno(file), mode) == 0 &&
                   fwrite(text_string(contents), 1, contents->length, file) == contents->length;
    return fclose(file) == 0 && written;
}

bool scratch_add_template(const char *folder, const char *path, uint16_t port, struct error *error)
{
    struct text source = {0}, filled = {0}, target = {0};
    struct stat status;
    errno = EFBIG; /* the one failure to read that sets none */
    bool copied = stat(path, &status) == 0 && procfs_read(&source, "%s", path);
    if (copied) {
        scratch_expand(&filled, text_string(&source), source.length, folder, port);
        text_format(&target, "%s/%s", folder, path_base_name(path));
        copied = file_create(text_string(&target), &filled, (status.st_mode & 0777) | S_IWUSR);
    }
    if (!copied)
        error_set(error, "cannot copy the template %s: %s", path_base_name(path),
                  errno == EEXIST ? "another one has the same name" : strerror(errno));
    text_free(&source);
    text_free(&filled);
    text_free(&target);
    return copied;
}

int scratch_open_log(const char *folder, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/abload-output.log", folder);
    int log = open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0)
        error_set(error, "cannot make the server's log: %s", strerror(errno));
    return log;
}

void scratch_trim_log(int log)
{
    struct stat status;
    if (fstat(log, &status) != 0 || status.st_blocks * STAT_BLOCK_BYTES < LOG_BYTES_MAX ||
        status.st_size < LOG_BYTES_MAX)
        return;
    /* Truncating is the last resort, since it also loses the newest lines. */
    if (!file_discard_start(log, status.st_size - LOG_KEPT_BYTES) && ftruncate(log, 0) != 0)
        perror("abload: cannot shorten this log");
}

void scratch_add_log_tail(int log, struct text *out)
{
    struct stat status;
    if (fstat(log, &status) != 0)
        return;
    char tail[LOG_TAIL_BYTES];
    off_t start = status.st_size > LOG_TAIL_BYTES ? status.st_size - LOG_TAIL_BYTES : 0;
    ssize_t length = pread(log, tail, sizeof tail, start);
    if (length > 0)
        shell_add_last_lines(out, tail, (size_t)length, LOG_TAIL_LINES);
}
