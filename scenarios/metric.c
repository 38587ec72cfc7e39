#include "scenarios/metric.h"

#include <string.h>

/* clang-format off */
static const struct metric_info metrics[METRIC_COUNT] = {
    [METRIC_THROUGHPUT] = {"throughput", "throughput", UNIT_PER_SECOND, METRIC_FROM_REPLIES,
        .shown = SHOWN_ALWAYS, .needs_equal_work = true, .more_is_better = true},
    [METRIC_ERROR_RATE] = {"error_rate", "error rate", UNIT_FRACTION, METRIC_FROM_REPLIES,
        .shown = SHOWN_ALWAYS},
    [METRIC_CPU_PER_REQUEST] = {"cpu_per_request", "CPU per request", UNIT_NS,
        METRIC_FROM_CPU_METER, .shown = SHOWN_ALWAYS, .needs_equal_work = true},
    [METRIC_CPU_TOTAL] = {"cpu_total", "total CPU", UNIT_NS, METRIC_FROM_CPU_METER,
        .shown = SHOWN_NEVER, .needs_equal_work = true},
    [METRIC_LATENCY_P50] = {"latency_p50", "latency p50", UNIT_NS, METRIC_FROM_REPLIES,
        .shown = SHOWN_IF_MEASURED, .needs_equal_work = true, .quantile = 0.5},
    [METRIC_LATENCY_P90] = {"latency_p90", "latency p90", UNIT_NS, METRIC_FROM_REPLIES,
        .shown = SHOWN_NEVER, .needs_equal_work = true, .quantile = 0.9},
    [METRIC_LATENCY_P95] = {"latency_p95", "latency p95", UNIT_NS, METRIC_FROM_REPLIES,
        .shown = SHOWN_IF_MEASURED, .needs_equal_work = true, .quantile = 0.95},
    [METRIC_LATENCY_P99] = {"latency_p99", "latency p99", UNIT_NS, METRIC_FROM_REPLIES,
        .shown = SHOWN_IF_MEASURED, .needs_equal_work = true, .quantile = 0.99},
    [METRIC_LATENCY_P999] = {"latency_p999", "latency p99.9", UNIT_NS, METRIC_FROM_REPLIES,
        .shown = SHOWN_NEVER, .needs_equal_work = true, .quantile = 0.999},
    [METRIC_MEMORY_PEAK] = {"memory_peak", "peak memory", UNIT_BYTES, METRIC_FROM_MEMORY_METER,
        .shown = SHOWN_IF_MEASURED},
    [METRIC_MEMORY_GROWTH] = {"memory_growth", "memory growth", UNIT_BYTES,
        METRIC_FROM_MEMORY_METER, .shown = SHOWN_IF_CHANGED},
    [METRIC_STARTUP_TIME] = {"startup_time", "start-up time", UNIT_NS, METRIC_FROM_START,
        .shown = SHOWN_IF_CHANGED},
    [METRIC_STARTUP_CPU] = {"startup_cpu", "start-up CPU", UNIT_NS, METRIC_FROM_START,
        .shown = SHOWN_IF_CHANGED},
};
/* clang-format on */

const struct metric_info *metric_info(enum metric metric)
{
    return &metrics[metric];
}

enum metric metric_named(const char *name)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT && strcmp(metrics[metric].name, name) != 0)
        metric++;
    return metric;
}

const char *trait_name(enum trait trait)
{
    static const char *const names[TRAIT_COUNT] = {
        [TRAIT_ALPN] = "alpn",
        [TRAIT_TLS_VERSION] = "tls.version",
        [TRAIT_TLS_CIPHER] = "tls.cipher",
        [TRAIT_TLS_GROUP] = "tls.group",
        [TRAIT_TLS_RESUMPTION] = "tls.resumption",
        [TRAIT_STREAMS] = "streams",
        [TRAIT_STATUSES] = "statuses",
    };
    return names[trait];
}
