#include "compare/judge/look.h"

/* Looks at the same rounds mostly agree, so 62 of them with this weight spend less than the whole.
 */
#define WEIGHT 0.1
#define CHEAP_NS (10 * NS_PER_S)

/* Of stored results only: looks after 8, 16, 32 and 64 rounds with 1, 2, 3 and 4 tenths, and at the
 * last look all that is unspent. */
static struct look look_of_four(struct look look, size_t rounds)
{
    double unspent = 1;
    for (size_t planned = ROUNDS_FOR_SHAPE; planned < least(rounds, ROUNDS_MAX); planned *= 2) {
        unspent -= look.weight;
        look.weight += WEIGHT;
    }
    look.weight = look.is_last ? unspent : look.weight;
    look.is_due = look.is_milestone;
    look.may_pass = look.is_last || (look.is_due && rounds >= ROUNDS_TO_PASS);
    return look;
}

struct look look_after(const struct result_case *result_case, size_t rounds)
{
    const struct plan *plan = &result_case->plan;
    bool is_cut_short = result_case->ending != ENDING_NONE && result_case->ending != ENDING_DECIDED;
    if (plan->rounds > 0 || result_case->arm_count == 1) {
        bool is_last = is_cut_short || (rounds > 0 && rounds >= plan->rounds);
        return (struct look){1, is_last, is_last, is_last, is_last, false, false};
    }
    bool is_last = is_cut_short || rounds >= ROUNDS_MAX;
    bool has_doubled = rounds >= ROUNDS_FOR_SHAPE && (rounds & (rounds - 1)) == 0;
    struct look look = {
        .weight = WEIGHT,
        .is_due = is_last || rounds >= ROUNDS_MIN,
        .is_milestone = is_last || has_doubled,
        .is_last = is_last,
        .may_pass = is_last || rounds >= greatest(plan->pass_rounds, ROUNDS_FOR_SHAPE),
        .is_early = !is_last && rounds < ROUNDS_TO_PASS,
        .is_cheap = rounds < ROUNDS_FOR_SHAPE && rounds * plan->round_estimate_ns < CHEAP_NS,
    };
    return plan->method == METHOD_FOUR_LOOKS ? look_of_four(look, rounds) : look;
}
