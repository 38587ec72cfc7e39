#include "compare/judge/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct quantity figure_print(const char *sign, double number, int decimals, const char *unit)
{
    struct quantity figure = {"-"};
    if (isfinite(number))
        snprintf(figure.text, sizeof figure.text, "%s%.*f%s", sign, decimals, number, unit);
    return figure;
}

/* Enough decimals for two significant digits. */
static int decimals_for(double number)
{
    return number > 0 && number < 9.95 ? (int)fmin(8, 1 - floor(log10(number))) : 0;
}

struct quantity figure_percent(double fraction)
{
    double percent = fraction * 100;
    bool is_nearly_all = percent > 99 && percent < 100;
    return figure_print("", percent, decimals_for(is_nearly_all ? 100 - percent : percent), "%");
}

struct quantity figure_value(enum metric metric, double value)
{
    enum metric_unit unit = metric_info(metric)->unit;
    if (unit == UNIT_FRACTION || isnan(value))
        return figure_percent(value);
    if (unit == UNIT_PER_REQUEST && fabs(value) < 1) {
        struct quantity small;
        snprintf(small.text, sizeof small.text, "%.3g", value);
        return small;
    }
    struct quantity size = unit == UNIT_NS      ? units_time(fabs(value))
                           : unit == UNIT_BYTES ? units_size(fabs(value))
                                                : units_number(fabs(value));
    struct quantity figure;
    snprintf(figure.text, sizeof figure.text, "%s%.24s%s", value < 0 ? "-" : "", size.text,
             unit == UNIT_PER_SECOND ? "/s" : "");
    return figure;
}

struct quantity figure_change(enum metric metric, double change)
{
    double percent = fabs(change) * 100;
    const char *sign = change > 0 ? "+" : change < 0 ? "-" : "";
    if (metric == METRIC_ERROR_RATE)
        return figure_print(sign, percent, (int)fmin(4, decimals_for(percent)), "pp");
    return figure_print(sign, percent, percent < 100, "%");
}

struct quantity figure_margin(enum metric metric, double margin)
{
    struct quantity figure = {"-"};
    if (!isnan(margin))
        snprintf(figure.text, sizeof figure.text, "%g%s", margin * 100,
                 metric == METRIC_ERROR_RATE ? "pp" : "%");
    return figure;
}

const char *figure_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

struct quantity figure_rate(const struct plan *plan, double rate)
{
    struct quantity figure = figure_value(METRIC_THROUGHPUT, rate);
    char *unit = strchr(figure.text, '/');
    if (plan->users && unit)
        snprintf(unit, sizeof figure.text - (size_t)(unit - figure.text), " journeys/s");
    return figure;
}
