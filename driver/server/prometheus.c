#include "driver/server/prometheus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/units.h"

#define SCRAPE_TIMEOUT_NS (5 * NS_PER_S)
#define RESOLUTION_NS (10.0 * NS_PER_MS)

/* `series` follows a metric's name: optional labels, the value, an optional timestamp. */
static double series_value(const char *series, size_t length)
{
    if (length == 0 || !strchr("{ \t", *series))
        return NAN;
    const char *value = series;
    for (size_t i = 0; i < length; i++)
        if (series[i] == '}')
            value = series + i + 1;
    char *end;
    double number = strtod(value, &end);
    return end > value && end <= series + length && isfinite(number) ? number : NAN;
}

double prometheus_sum(const char *exposition, const char *name)
{
    double sum = NAN;
    size_t name_length = strlen(name);
    for (const char *line = exposition; *line;) {
        size_t length = strcspn(line, "\n");
        double value = NAN;
        if (strncmp(line, name, name_length) == 0)
            value = series_value(line + name_length, length - name_length);
        if (!isnan(value))
            sum = isnan(sum) ? value : sum + value;
        line += length + (line[length] == '\n');
    }
    return sum;
}

static double seconds_sum_ns(const struct text *body, const char *name)
{
    return round(prometheus_sum(text_string(body), name) * NS_PER_S);
}

bool prometheus_read(struct page *page, struct usage *usage, struct error *error)
{
    struct text body = {0};
    bool is_fetched = page_fetch(page, SCRAPE_TIMEOUT_NS, &body, error);
    *usage = usage_unknown();
    usage->cpu_ns = seconds_sum_ns(&body, "process_cpu_seconds_total");
    usage->user_ns = seconds_sum_ns(&body, "process_cpu_user_seconds_total");
    usage->system_ns = seconds_sum_ns(&body, "process_cpu_system_seconds_total");
    usage->memory_bytes = prometheus_sum(text_string(&body), "process_resident_memory_bytes");
    usage->resolution_ns = RESOLUTION_NS;
    text_free(&body);
    return is_fetched &&
           (!isnan(usage->cpu_ns) || error_set(error, "it has no process_cpu_seconds_total"));
}
