/* What sampling saw of both arms, in rounds of its own that no verdict rests on. */
#pragma once

#include "scenarios/scenario.h"

enum {
    PROFILE_FUNCTIONS_MAX = 1000,
    PROFILE_STACKS_MAX = 5000
};

/* A function's name that starts with this only says where the code is, as in "[libc.so.6]". */
#define UNNAMED_MARK '['
#define UNNAMED_JIT "[generated code]"
#define UNNAMED_KERNEL "[kernel]"

struct profile_round {
    uint64_t period_ns;    /* the CPU time that a sample stands for */
    uint64_t ok[ARMS_MAX]; /* requests; never 0 */
};

struct profile_function {
    const char *name;
    uint32_t *samples; /* in its own code: for each round, one for each arm */
    size_t sample_count;
};

struct profile_stack {
    const char *frames; /* the outermost first, with ; between them */
    uint32_t samples[ARMS_MAX];
};

struct profile {
    bool is_asked_for;
    const char *failure; /* why it has fewer rounds than were planned, or none */
    bool hides_kernel;
    uint64_t lost; /* samples */
    struct profile_round *rounds;
    size_t round_count;
    struct profile_function *functions;
    size_t function_count;
    struct profile_stack *stacks;
    size_t stack_count;
};

/* Gathers samples into a profile that has its rounds. Set `profile`, and zero the rest. */
struct stack_counts {
    struct profile *profile;
    struct arena scratch;
    struct counted_names {
        struct counted_name **items;
        size_t count;
        void *index;
    } functions, stacks;
};

/* Samples of a round that the profile lacks are passed over. */
void stack_counts_add(struct stack_counts *counts, size_t arm, size_t round, const char *frames,
                      uint32_t samples);

/* Gives the profile the heaviest functions and stacks, and one of each for all the rest. */
void stack_counts_finish(struct stack_counts *counts, struct arena *arena);
