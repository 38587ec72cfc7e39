#include "compare/judge/look.h"

#include "compare/judge/verdict.h"

static const struct {
    size_t rounds;
    double weight;
} planned[] = {
    {LOOK_FIRST_ROUNDS, 0.1}, {LOOK_PASS_ROUNDS, 0.2}, {32, 0.3}, {LOOK_LAST_ROUNDS, 0.4}};

struct look look_after(const struct result_case *result_case, size_t rounds)
{
    bool is_cut_short = result_case->ending != ENDING_NONE && result_case->ending != ENDING_DECIDED;
    if (result_case->plan.rounds > 0 || result_case->arm_count == 1) {
        bool is_last = is_cut_short || (rounds > 0 && rounds >= result_case->plan.rounds);
        return (struct look){1, is_last, is_last, is_last};
    }

    double unspent = 1;
    size_t next = 0;
    while (next + 1 < COUNT_OF(planned) && planned[next].rounds < rounds)
        unspent -= planned[next++].weight;
    if (is_cut_short || rounds >= LOOK_LAST_ROUNDS)
        return (struct look){unspent, true, true, true};
    bool is_due = rounds == planned[next].rounds;
    return (struct look){planned[next].weight, is_due, false, is_due && rounds >= LOOK_PASS_ROUNDS};
}
