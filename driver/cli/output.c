#include "driver/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scenarios/base/memory.h"

enum {
    LINKS_MAX = 40
};

bool output_is_standard(const char *path)
{
    struct stat named;
    struct stat standard;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return true;
    /* A terminal or /dev/null can be shared without harm. */
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
           named.st_ino == standard.st_ino;
}

/* The descriptor that the path names, or -1. Opening such a path anew would lose its offset, fail
 * for a socket, and write to a file that was given only for reading. */
static int output_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (output_is_standard(path))
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stdin") == 0)
        return STDIN_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *digits = path + strlen(folders[i]);
        char *end = NULL;
        long number = strtol(digits, &end, 10);
        if (end > digits && *end == '\0' && number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

bool output_is_stream(const char *path)
{
    struct stat status;
    return output_descriptor(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool output_fail(const char *path, int code, struct error *error)
{
    const char *cause = code == ENOENT  ? "its folder does not exist"
                        : code == EBADF ? "it is not open for writing"
                                        : strerror(code);
    return error_set(error, "cannot write %s: %s",
                     strcmp(path, "-") == 0 ? "to standard output" : path, cause);
}

/* Returns 0 or an errno value. */
static int output_write_all(int descriptor, const struct text *contents)
{
    for (size_t done = 0; done < contents->length;) {
        ssize_t written = write(descriptor, contents->bytes + done, contents->length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* A new file beside the one that it is to replace. */
struct replacement {
    char target[PATH_MAX];
    char path[PATH_MAX + 32];
    int descriptor;
};

/* Follows symbolic links, so that the file behind them is replaced and not the link. */
static int replacement_find_target(struct replacement *file, const char *path)
{
    if (snprintf(file->target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < LINKS_MAX; links++) {
        char link[PATH_MAX] = "";
        if (readlink(file->target, link, sizeof link - 1) < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        const char *slash = strrchr(file->target, '/');
        size_t kept = link[0] != '/' && slash ? (size_t)(slash + 1 - file->target) : 0;
        if (kept + strlen(link) >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(file->target + kept, link, strlen(link) + 1);
    }
    return ELOOP;
}

static int replacement_open(struct replacement *file, const char *path)
{
    int code = replacement_find_target(file, path);
    if (code != 0)
        return code;
    struct stat existing;
    bool exists = stat(file->target, &existing) == 0;
    if ((exists && S_ISDIR(existing.st_mode)) || *path == '\0' || path[strlen(path) - 1] == '/')
        return EISDIR;
    if (exists && access(file->target, W_OK) != 0)
        return errno;
    char folder[PATH_MAX];
    memcpy(folder, file->target, sizeof folder);
    snprintf(file->path, sizeof file->path, "%s/.abload-XXXXXX", dirname(folder));
    file->descriptor = mkostemp(file->path, O_CLOEXEC);
    if (file->descriptor < 0)
        return errno;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(file->descriptor, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    return 0;
}

static int replacement_write(const char *path, const struct text *contents, bool is_dry_run)
{
    struct replacement file = {.descriptor = -1};
    int code = replacement_open(&file, path);
    if (file.descriptor < 0)
        return code;
    code = output_write_all(file.descriptor, contents);
    if (code == 0 && !is_dry_run && fsync(file.descriptor) != 0 && errno != EINVAL)
        code = errno;
    if (close(file.descriptor) != 0 && code == 0)
        code = errno;
    if (code == 0 && !is_dry_run && rename(file.path, file.target) != 0)
        code = errno;
    if (code != 0 || is_dry_run)
        unlink(file.path);
    return code;
}

/* Holds back every signal, which would leave half a file behind. Returns the mask to restore. */
static sigset_t signals_hold(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static int output_write_file(const char *path, const struct text *contents, bool is_dry_run)
{
    sigset_t before = signals_hold();
    int code = replacement_write(path, contents, is_dry_run);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return code;
}

static int output_write_stream(const char *path, const struct text *contents)
{
    int inherited = output_descriptor(path);
    int descriptor = inherited >= 0 ? inherited : open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = output_write_all(descriptor, contents);
    if (inherited < 0)
        close(descriptor);
    return code == EPIPE ? 0 : code;
}

/* A device such as /dev/full refuses even a write of nothing. */
static int output_check_descriptor(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return EBADF;
    return S_ISCHR(status.st_mode) && !isatty(descriptor) && write(descriptor, "", 0) < 0 ? errno
                                                                                          : 0;
}

static int output_check_stream(const char *path)
{
    struct stat status;
    int descriptor = output_descriptor(path);
    if (descriptor >= 0)
        return output_check_descriptor(descriptor);
    /* Opening and closing a FIFO would tell its reader that the output has ended. */
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return access(path, W_OK) == 0 ? 0 : errno;
    descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = output_check_descriptor(descriptor);
    close(descriptor);
    return code;
}

/* The folder of the file behind `path`, which need not exist yet, and the file's name there. */
static const char *output_locate(const char *path, struct replacement *file, struct stat *folder)
{
    if (output_is_stream(path) || replacement_find_target(file, path) != 0)
        return NULL;
    memcpy(file->path, file->target, sizeof file->target);
    const char *slash = strrchr(file->target, '/');
    if (stat(dirname(file->path), folder) != 0)
        return NULL;
    return slash ? slash + 1 : file->target;
}

bool output_is_same_file(const char *one, const char *other)
{
    struct replacement files[2];
    struct stat folders[2];
    const char *name = output_locate(one, &files[0], &folders[0]);
    const char *other_name = output_locate(other, &files[1], &folders[1]);
    return name && other_name && strcmp(name, other_name) == 0 &&
           folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino;
}

bool output_check(const char *path, struct error *error)
{
    char byte = '\n';
    int code = output_is_stream(path) ? output_check_stream(path)
                                      : output_write_file(path, &(struct text){&byte, 1, 1}, true);
    return code == 0 || output_fail(path, code, error);
}

bool output_write(const char *path, const struct text *contents, struct error *error)
{
    int code = output_is_stream(path) ? output_write_stream(path, contents)
                                      : output_write_file(path, contents, false);
    return code == 0 || output_fail(path, code, error);
}

static void rescue_write(const struct text *contents, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/abload-rescued-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return;
    bool is_saved = output_write_all(descriptor, contents) == 0;
    struct error failure = *error;
    if (close(descriptor) == 0 && is_saved)
        error_set(error, "%s; it was saved as %s instead", failure.message, path);
    else
        unlink(path);
}

void output_rescue(const struct text *contents, struct error *error)
{
    sigset_t before = signals_hold();
    rescue_write(contents, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
