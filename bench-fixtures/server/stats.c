#include "bench-fixtures/server/stats.h"

#include <inttypes.h>

#include "bench-fixtures/server/clock.h"

void stats_add_process(struct stats *stats, pid_t pid)
{
    if (clock_getcpuclockid(pid, &stats->process_clocks[stats->process_count]) == 0)
        stats->process_count++;
}

uint64_t stats_cpu_ns(const struct stats *stats)
{
    uint64_t total_ns = stats->exited_children_cpu_ns;
    for (size_t i = 0; i < stats->process_count; i++)
        total_ns += clock_read_ns(stats->process_clocks[i]);
    return total_ns;
}

void stats_mark_serving(struct stats *stats)
{
    uint64_t cpu_ns = stats_cpu_ns(stats);
    uint64_t marked_ns = stats->last_request_cpu_ns;
    while (marked_ns < cpu_ns &&
           !atomic_compare_exchange_weak(&stats->last_request_cpu_ns, &marked_ns, cpu_ns))
        continue;
}

void stats_format(const struct stats *stats, bool is_final, struct text *line)
{
    text_format(line,
                "{\"requests\": %" PRIu64 ", \"ok\": %" PRIu64 ", \"errors\": %" PRIu64
                ", \"connections\": %" PRIu64 ", \"cpu_ns\": %" PRIu64,
                stats->requests, stats->ok, stats->errors, stats->connections, stats_cpu_ns(stats));
    uint64_t first_ns = stats->first_request_cpu_ns;
    uint64_t last_ns = stats->last_request_cpu_ns;
    if (is_final && first_ns && last_ns >= first_ns)
        text_format(line, ", \"serving_cpu_ns\": %" PRIu64, last_ns - first_ns);
    else if (is_final)
        text_add(line, ", \"serving_cpu_ns\": null");
    text_add(line, "}\n");
}
