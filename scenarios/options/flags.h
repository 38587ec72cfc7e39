/* A command line's flags, looked up in the option table. */
#pragma once

#include "scenarios/options/draft.h"

struct flag {
    const struct option *option;
    const char *text;
    struct place place;
};

struct flags {
    struct flag *items;
    size_t count;
    struct strings operands; /* the command, URLs and files, in order */
    bool wants_help, wants_version;
};

/* Splits argv[1..]. Values are read later, by flags_apply(). */
struct flags flags_read(int argc, const char *const *argv, struct arena *arena,
                        struct problems *problems);

/* Sets the options of one scope. `owner` is that scope's struct. */
void flags_apply(const struct flags *flags, struct draft *draft, enum option_scope scope,
                 void *owner);
