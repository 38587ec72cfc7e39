#include "driver/server/identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "driver/os/process.h"
#include "scenarios/base/path.h"

static bool file_digest(int file, unsigned char *digest, unsigned *digest_length)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_ok = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL);
    char block[64 * 1024];
    ssize_t length = 0;
    while (is_ok && (length = read(file, block, sizeof block)) > 0)
        is_ok = EVP_DigestUpdate(context, block, (size_t)length);
    is_ok = is_ok && length == 0 && EVP_DigestFinal_ex(context, digest, digest_length);
    EVP_MD_CTX_free(context);
    return is_ok;
}

/* In hex; NULL unless it is a regular file that can be read. */
static const char *file_sha256(const char *path, struct arena *arena)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    bool is_read =
        fstat(file, &status) == 0 && S_ISREG(status.st_mode) && file_digest(file, digest, &length);
    close(file);
    if (!is_read)
        return NULL;
    char *hex = arena_allocate(arena, 2 * length + 1, 1);
    for (size_t i = 0; i < length; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    return hex;
}

static const char *printable_base_name(const char *path, struct arena *arena)
{
    struct text printable = {0};
    text_add_printable(&printable, path_base_name(path), strlen(path_base_name(path)));
    const char *name = arena_string(arena, text_string(&printable));
    text_free(&printable);
    return name;
}

/* The first argument that looks like a program's source, as the process sees that file. */
static void script_read(struct identity *identity, pid_t serving, struct arena *arena)
{
    static const char endings[] =
        " .js .mjs .cjs .ts .py .rb .php .pl .lua .exs .jar .war .java .dll ";
    struct text words = process_read_arguments(serving);
    const char *word = text_string(&words), *end = word + words.length;
    while (!identity->script_sha256 && (word += strlen(word) + 1) < end) {
        const char *dot = strrchr(word, '.');
        if (dot && strstr(endings, arena_format(arena, " %s ", dot)))
            identity->script_sha256 = file_sha256(process_locate(serving, word, arena), arena);
        if (identity->script_sha256)
            identity->script = printable_base_name(word, arena);
    }
    text_free(&words);
}

void identity_read(struct identity *identity, pid_t serving, const struct strings *artifacts,
                   struct arena *arena)
{
    struct executable executable;
    if (serving && process_find_executable(serving, &executable)) {
        identity->executable = printable_base_name(executable.path, arena);
        identity->executable_sha256 = file_sha256(executable.link, arena);
        script_read(identity, serving, arena);
    }
    identity->artifacts = (struct pairs){0};
    for (size_t i = 0; i < artifacts->count; i++) {
        const char *base = printable_base_name(artifacts->items[i], arena), *name = base;
        for (unsigned copy = 2; pairs_find(&identity->artifacts, name); copy++)
            name = arena_format(arena, "%s (%u)", base, copy);
        const char *sha256 = file_sha256(artifacts->items[i], arena);
        pairs_add(&identity->artifacts, arena, name, sha256 ? sha256 : "unreadable");
    }
}
