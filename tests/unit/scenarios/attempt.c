#include "tests/unit/scenarios/attempt.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int attempt_setup(void **state)
{
    struct attempt *attempt = memory_allocate(1, sizeof *attempt);
    *attempt = (struct attempt){.folder = "/tmp/abload-test-XXXXXX"};
    *state = attempt;
    return mkdtemp(attempt->folder) ? chdir(attempt->folder) : -1;
}

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

int attempt_teardown(void **state)
{
    struct attempt *attempt = *state;
    int result = nftw(attempt->folder, entry_remove, 8, FTW_DEPTH | FTW_PHYS);
    invocation_free(&attempt->invocation);
    text_free(&attempt->message);
    free(attempt);
    return result;
}

void file_write(const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(contents, file) >= 0 && fclose(file) == 0);
}

enum invocation_status attempt_read(struct attempt *attempt, const char *const *words)
{
    int count = 0;
    while (words[count])
        count++;
    invocation_free(&attempt->invocation);
    text_free(&attempt->message);
    return invocation_read(&attempt->invocation, count, words, &attempt->message);
}

const struct scenario *attempt_accept(struct attempt *attempt, const char *const *words)
{
    enum invocation_status status = attempt_read(attempt, words);
    assert_string_equal(text_string(&attempt->message), "");
    assert_int_equal(status, INVOCATION_READY);
    return attempt->invocation.scenarios;
}

const char *attempt_refuse(struct attempt *attempt, const char *const *words)
{
    assert_int_equal(attempt_read(attempt, words), INVOCATION_REFUSED);
    return text_string(&attempt->message);
}
