#include "scenarios/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "scenarios/base/memory.h"

struct suffix {
    const char *name;
    double scale;
};

/* The value digits / divisor, kept apart so that "0.1" and 2^53 - 1 both stay exact. */
struct decimal {
    double digits, divisor;
};

/* Reads digits, with one point and underscores between them. Returns the rest, or NULL. */
static const char *decimal_read(const char *at, struct decimal *decimal)
{
    enum {
        DIGITS_MAX = 40
    };
    bool in_fraction = false;
    int count = 0;
    *decimal = (struct decimal){0, 1};
    for (;; at++) {
        if (isdigit((unsigned char)*at)) {
            decimal->digits = decimal->digits * 10 + (*at - '0');
            decimal->divisor *= in_fraction ? 10 : 1;
            count++;
        } else if (*at == '.' && !in_fraction) {
            in_fraction = true;
        } else if (*at != '_' || !count || !isdigit((unsigned char)at[1])) {
            return count && count <= DIGITS_MAX ? at : NULL;
        }
    }
}

static bool quantity_read(const char *string, const struct suffix *suffixes, size_t count,
                          int (*compare)(const char *, const char *), double *value)
{
    struct decimal decimal;
    const char *rest = decimal_read(string + strspn(string, " "), &decimal);
    if (!rest)
        return false;
    rest += strspn(rest, " ");
    for (size_t i = 0; i < count; i++) {
        if (compare(rest, suffixes[i].name) == 0) {
            *value = decimal.digits * suffixes[i].scale / decimal.divisor;
            return true;
        }
    }
    return false;
}

static bool quantity_round(const char *string, double value, uint64_t *rounded, struct error *error)
{
    if (value >= 0x1p63)
        return error_set(error, "\"%s\" is too large", string);
    *rounded = (uint64_t)llround(value);
    return true;
}

bool units_parse_time(const char *string, uint64_t *time_ns, struct error *error)
{
    static const struct suffix suffixes[] = {
        {"", 1e9},  {"ns", 1},    {"us", 1e3}, {"\xc2\xb5s", 1e3}, {"\xce\xbcs", 1e3}, {"ms", 1e6},
        {"s", 1e9}, {"sec", 1e9}, {"m", 60e9}, {"min", 60e9},      {"h", 3600e9},
    };
    double value = 0;
    if (!quantity_read(string, suffixes, COUNT_OF(suffixes), strcasecmp, &value))
        return error_set(error, "\"%s\" is not a time such as 250ms, 30s or 2m", string);
    if (value > 0 && value < 1)
        return error_set(error, "\"%s\" is less than a nanosecond", string);
    return quantity_round(string, value, time_ns, error);
}

/* A small m is left out: it could be milli, million or minutes. */
static const struct suffix multiples[] = {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}};

bool units_parse_count(const char *string, uint64_t *count, struct error *error)
{
    double value = 0;
    if (!quantity_read(string, multiples, COUNT_OF(multiples), strcmp, &value) ||
        value != floor(value))
        return error_set(error, "\"%s\" is not a whole number such as 500, 10k or 2M", string);
    if (value >= 0x1p53)
        return error_set(error, "\"%s\" is too large", string);
    *count = (uint64_t)value;
    return true;
}

bool units_parse_number(const char *string, double *number, struct error *error)
{
    return quantity_read(string, multiples, COUNT_OF(multiples), strcmp, number) ||
           error_set(error, "\"%s\" is not a number such as 0.5, 200 or 2.5k", string);
}

bool units_parse_size(const char *string, uint64_t *bytes, struct error *error)
{
    static const struct suffix suffixes[] = {
        {"", 1},     {"B", 1},        {"k", 1e3}, {"kB", 1e3}, {"KiB", 0x1p10}, {"M", 1e6},
        {"MB", 1e6}, {"MiB", 0x1p20}, {"G", 1e9}, {"GB", 1e9}, {"GiB", 0x1p30},
    };
    double value = 0;
    if (!quantity_read(string, suffixes, COUNT_OF(suffixes), strcasecmp, &value))
        return error_set(error, "\"%s\" is not a size such as 512, 100KB or 64MiB", string);
    return quantity_round(string, value, bytes, error);
}

bool units_parse_fraction(const char *string, double *fraction, struct error *error)
{
    static const struct suffix suffixes[] = {{"%", 1}, {"pp", 1}};
    double percent = 0;
    /* A bare 0.5 could be half or half a percent; only zero is the same either way. */
    if (strcmp(string, "0") != 0 &&
        !quantity_read(string, suffixes, COUNT_OF(suffixes), strcasecmp, &percent))
        return error_set(error, "\"%s\" is not a percentage such as 5%% or 0.1pp", string);
    *fraction = percent / 100;
    return true;
}

/* `scales` rise. The first is whole when nothing smaller exists, as with bytes. */
static struct quantity quantity_format(double value, const struct suffix *scales, size_t count,
                                       bool first_is_whole)
{
    struct quantity quantity = {"-"};
    if (!isfinite(value))
        return quantity;
    size_t at = 0;
    while (at + 1 < count && fabs(value) / scales[at].scale >= 999.5)
        at++;
    double scaled = value / scales[at].scale;
    double size = fabs(scaled);
    int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    if (size == 0 || (at == 0 && first_is_whole))
        decimals = 0;
    else if (size < 0.9995)
        decimals = size >= 0.09995 ? 3 : 4;
    if (size >= 1e15)
        snprintf(quantity.text, sizeof quantity.text, "%.2e%s", scaled, scales[at].name);
    else
        snprintf(quantity.text, sizeof quantity.text, "%.*f%s", decimals, scaled, scales[at].name);
    return quantity;
}

struct quantity units_time(double time_ns)
{
    static const struct suffix scales[] = {{" ns", 1}, {" us", 1e3}, {" ms", 1e6}, {" s", 1e9}};
    return quantity_format(time_ns, scales, COUNT_OF(scales), true);
}

struct quantity units_number(double number)
{
    static const struct suffix scales[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}};
    return quantity_format(number, scales, COUNT_OF(scales), false);
}

struct quantity units_size(double bytes)
{
    static const struct suffix scales[] = {
        {" B", 1}, {" kB", 1e3}, {" MB", 1e6}, {" GB", 1e9}, {" TB", 1e12}};
    return quantity_format(bytes, scales, COUNT_OF(scales), true);
}

struct quantity units_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct quantity quantity = {""};
    char *out = quantity.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return quantity;
}
