/* Reads command lines for the tests, in a folder of their own. */
#pragma once

#include "scenarios/reader/arguments.h"
#include "tests/unit/unit.h"

#define WORDS(...) ((const char *const[]){"abload", __VA_ARGS__, NULL})
#define URL "http://127.0.0.1:8080/"

/* The state of a test: its last reading. */
struct attempt {
    struct invocation invocation;
    struct text message;
    char folder[32];
};

int attempt_setup(void **state);
int attempt_teardown(void **state);

void file_write(const char *path, const char *contents);

/* `words` ends with NULL. */
enum invocation_status attempt_read(struct attempt *attempt, const char *const *words);

/* The first case, which lasts until the next reading. */
const struct scenario *attempt_accept(struct attempt *attempt, const char *const *words);

/* The message, which lasts until the next reading. */
const char *attempt_refuse(struct attempt *attempt, const char *const *words);
