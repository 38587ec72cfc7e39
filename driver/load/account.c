#include "driver/load/account.h"

#include "driver/load/clock.h"

static void occupancy_merge(struct occupancy *into, struct occupancy from)
{
    into->count += from.count;
    into->sum_ns += from.sum_ns;
}

void slice_account_merge(struct slice_account *into, const struct slice_account *from)
{
    into->totals.ok += from->totals.ok;
    occupancy_merge(&into->totals.all, from->totals.all);
    occupancy_merge(&into->totals.opening, from->totals.opening);
    into->wall_ns = greatest(into->wall_ns, from->wall_ns);
    into->last_send_ns = greatest(into->last_send_ns, from->last_send_ns);
    into->reached_ns = least(into->reached_ns, from->reached_ns);
    into->is_spent &= from->is_spent;
    into->was_cut_short |= from->was_cut_short;
}

/* In a closed loop every slot is busy from the start until its last reply, so the mean busy time
 * of the slots is the time taken, and one slow reply at the end does not count for all of them.
 *
 * A slice also starts with an empty queue, which continuous load never has: each slot's first
 * request waits half as long as the rest. So in a slice those count at the mean of the others. */
static uint64_t closed_loop_ns(const struct slice_totals *totals, bool is_whole)
{
    uint64_t slots = totals->opening.count;
    uint64_t later = totals->all.count - slots;
    if (slots == 0)
        return 0;
    if (is_whole || later < slots)
        return totals->all.sum_ns / slots;
    double later_mean_ns = (double)(totals->all.sum_ns - totals->opening.sum_ns) / (double)later;
    return (uint64_t)(later_mean_ns * (double)totals->all.count / (double)slots);
}

uint64_t slice_account_measured_ns(const struct slice_account *account,
                                   const struct schedule *schedule, uint64_t from_ns, bool is_whole)
{
    /* An open loop takes the time of its schedule, or longer if the server held up the sending. */
    if (schedule->rate > 0)
        return greatest(elapsed(from_ns, account->reached_ns),
                        account->is_spent ? account->last_send_ns : 0);
    if (is_whole && schedule->requests != NEVER)
        return account->wall_ns;
    return closed_loop_ns(&account->totals, is_whole);
}
