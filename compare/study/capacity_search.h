/* The search for one server's highest rate: which rate to try next, given the trials so far. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The widest bracket that ends a search: its upper end over its lower. */
#define SEARCH_PRECISION 1.05

enum {
    SEARCH_RATES_MAX = 40
};

/* It counts as met if its latest trial was. */
struct tried_rate {
    double rate;
    uint32_t trials, met;
    uint32_t streak; /* of the latest trials, how many were met in a row */
    size_t latest;   /* the caller's number for the latest trial */
};

/* Set the first three fields, and leave the rest zero. */
struct search {
    double ceiling;       /* what a closed loop managed: a hint of where to look */
    double floor;         /* the lowest rate worth trying; above 0 */
    uint32_t repetitions; /* trials in a row that confirm a rate */
    struct tried_rate rates[SEARCH_RATES_MAX];
    size_t rate_count;
};

struct bracket {
    const struct tried_rate *missed; /* the lowest that was, or NULL */
    const struct tried_rate *met;    /* the highest below it, or NULL */
};

struct bracket search_bracket(const struct search *search);

/* The rate to try next, or 0 once the answer is known. */
double search_next(const struct search *search);

/* Notes a trial. One at a new rate is ignored if the search is full. */
void search_note(struct search *search, double rate, bool is_met, size_t trial);

/* It cannot hold another rate, so it must give up if it has no answer yet. */
bool search_is_full(const struct search *search);

/* A search that stops when it is full takes no more trials than this. */
size_t search_trials_max(uint32_t repetitions);
