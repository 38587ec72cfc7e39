#include "driver/meter/prometheus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/units.h"
#include "scenarios/series.h"

#define BLANKS " \t"
#define LINE_ENDS "\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define CPU_MAX_NS 1e21

/* The first that a page has is read. */
static const struct {
    const char *name;
    double unit_ns;
} CPU_COUNTERS[] = {
    {"process_cpu_seconds_total", NS_PER_S},
    {"process_cpu_time_ns_total", 1},             /* Micrometer */
    {"process_cpu_time_seconds_total", NS_PER_S}, /* OpenTelemetry */
};

/* After a series come its value, and an optional timestamp and exemplar. */
static double series_value(const char *at, const char *end)
{
    char *rest;
    double number = strtod(at, &rest);
    bool is_whole = rest > at && rest <= end && strchr(BLANKS LINE_ENDS, *rest);
    return is_whole && isfinite(number) ? number : NAN;
}

struct prometheus_total prometheus_sum(const char *exposition, const char *selector)
{
    struct prometheus_total total = {0};
    const char *line = exposition;
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    while (*(line += strspn(line, BLANKS LINE_ENDS))) {
        const char *end = line + strcspn(line, LINE_ENDS);
        const char *value = series_match(selector, line);
        if (value) {
            total.sum += series_value(value, end);
            total.series++;
        }
        line = end;
    }
    return total.series > 0 ? total : (struct prometheus_total){NAN, 0};
}

static double seconds_sum_ns(const char *exposition, const char *name)
{
    return round(prometheus_sum(exposition, name).sum * NS_PER_S);
}

bool prometheus_parse(const char *exposition, struct usage *usage, unsigned *cpu_series,
                      struct error *error)
{
    *usage = usage_unknown();
    usage->user_ns = seconds_sum_ns(exposition, "process_cpu_user_seconds_total");
    usage->system_ns = seconds_sum_ns(exposition, "process_cpu_system_seconds_total");
    usage->memory_bytes = prometheus_sum(exposition, "process_resident_memory_bytes").sum;
    for (size_t i = 0; i < COUNT_OF(CPU_COUNTERS); i++) {
        struct prometheus_total cpu = prometheus_sum(exposition, CPU_COUNTERS[i].name);
        if (cpu.series == 0)
            continue;
        *cpu_series = cpu.series;
        usage->cpu_ns = round(cpu.sum * CPU_COUNTERS[i].unit_ns);
        return (usage->cpu_ns >= 0 && usage->cpu_ns < CPU_MAX_NS) ||
               error_set(error, "its %s is not a number that can be a time", CPU_COUNTERS[i].name);
    }
    return error_set(error, "it has no %s", CPU_COUNTERS[0].name);
}
