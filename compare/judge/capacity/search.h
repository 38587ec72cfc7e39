/* The search for one server's highest rate, as a pure state machine. The driver follows it to
 * choose trials, and the judge replays it to read the answer from a record. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The widest bracket that ends a search: its upper end over its lower. */
#define SEARCH_PRECISION 1.05

enum {
    SEARCH_RUNGS_MAX = 40
};

/* A rate that has been tried. It counts as met if its latest trial was. */
struct rung {
    double rate;
    uint32_t trials, met;
    uint32_t streak; /* of the latest trials, how many were met in a row */
    size_t latest;   /* the caller's name for the latest trial */
};

/* Set the first three members, and leave the rest zero. */
struct search {
    double ceiling;       /* what a closed loop managed: a hint of where to look */
    double floor;         /* the lowest rate worth trying; above 0 */
    uint32_t repetitions; /* trials in a row that confirm a rate */
    struct rung rungs[SEARCH_RUNGS_MAX];
    size_t rung_count;
};

struct bracket {
    const struct rung *missed; /* the lowest that was, or NULL */
    const struct rung *met;    /* the highest below it, or NULL */
};

struct bracket search_bracket(const struct search *search);

/* The rate to try next, or 0 once the answer is settled. */
double search_next(const struct search *search);

/* Notes a trial. One at a new rate is ignored if the search is full. */
void search_note(struct search *search, double rate, bool is_met, size_t trial);

/* There is no room for another rate, so an unsettled search must give up. */
bool search_is_full(const struct search *search);

/* A search that stops when it is full takes no more trials than this. */
size_t search_trials_max(uint32_t repetitions);
