#include "driver/load/account.h"

#include "driver/load/clock.h"

uint64_t slice_account_queue_ns(const uint64_t floors_ns[QUARTERS])
{
    for (size_t i = 1; i < QUARTERS; i++)
        if (floors_ns[i - 1] == 0 || floors_ns[i] <= floors_ns[i - 1])
            return 0;
    /* The last floor is that of the last quarter's start. */
    return (floors_ns[QUARTERS - 1] - floors_ns[0]) / (QUARTERS - 1) * QUARTERS;
}

static void occupancy_merge(struct occupancy *into, struct occupancy from)
{
    into->count += from.count;
    into->sum_ns += from.sum_ns;
}

void slice_account_merge(struct slice_account *into, const struct slice_account *from)
{
    if (into->totals.ok + into->totals.failed == 0)
        into->totals.streaks = from->totals.streaks;
    else if (from->totals.ok + from->totals.failed > 0)
        streaks_intersect(&into->totals.streaks, &from->totals.streaks);
    into->totals.ok += from->totals.ok;
    into->totals.failed += from->totals.failed;
    occupancy_merge(&into->totals.all, from->totals.all);
    occupancy_merge(&into->totals.opening, from->totals.opening);
    into->wall_ns = greatest(into->wall_ns, from->wall_ns);
    into->last_send_ns = greatest(into->last_send_ns, from->last_send_ns);
    into->queue_ns = greatest(into->queue_ns, from->queue_ns);
    into->reached_ns = least(into->reached_ns, from->reached_ns);
    into->is_spent &= from->is_spent;
    into->was_cut_short |= from->was_cut_short;
}

/* In a closed loop every slot is busy from the start until its last reply, so the mean busy time
 * of the slots is the time taken, and one slow reply at the end does not count for all of them.
 *
 * A slice also starts with an empty queue, which continuous load never has: each slot's first
 * request waits half as long as the rest. So those count at the mean of the others, if that is
 * more. */
static uint64_t closed_loop_ns(const struct slice_totals *totals)
{
    uint64_t slots = totals->opening.count;
    uint64_t later = totals->all.count - slots;
    if (slots == 0)
        return 0;
    uint64_t later_ns = totals->all.sum_ns - totals->opening.sum_ns;
    double queued_ns = later ? (double)later_ns / (double)later * (double)slots : 0;
    return (later_ns + greatest(totals->opening.sum_ns, (uint64_t)queued_ns)) / slots;
}

uint64_t slice_account_measured_ns(const struct slice_account *account,
                                   const struct schedule *schedule, uint64_t from_ns, bool is_whole)
{
    /* An open loop takes the time of its schedule, and longer if the server fell behind it. */
    uint64_t scheduled_ns = elapsed(from_ns, account->reached_ns);
    if (schedule->rate > 0 && account->is_spent)
        return greatest(scheduled_ns + account->queue_ns, account->last_send_ns);
    if (schedule->rate > 0)
        return scheduled_ns;
    if (is_whole && schedule->requests != NEVER)
        return account->wall_ns;
    return closed_loop_ns(&account->totals);
}
