#include "compare/report/write/html/axis.h"

#include <math.h>
#include <stdio.h>

#define STEPS_MAX 5.0 /* before the ends are rounded outwards */
#define SLACK 1e-9

void axis_include(struct axis *axis, double figure)
{
    if (!chart_axis_accepts(&axis->kind, figure))
        return;
    axis->low = axis->has_figures ? fmin(axis->low, figure) : figure;
    axis->high = axis->has_figures ? fmax(axis->high, figure) : figure;
    axis->has_figures = true;
}

/* The number at `index` in ... 0.5, 1, 2, 5, 10 ..., where 1 is at 0. */
static double round_number(int index)
{
    static const double leads[] = {1, 2, 5};
    int decade = (int)floor(index / 3.0);
    return leads[index - 3 * decade] * pow(10, decade);
}

/* The index of the first round number that is at least `figure`. */
static int round_index(double figure)
{
    int index = 3 * (int)floor(log10(figure));
    while (round_number(index) < figure * (1 - SLACK))
        index++;
    return index;
}

static void tick_add(struct axis *axis, double figure)
{
    if (axis->tick_count < AXIS_TICKS_MAX)
        axis->ticks[axis->tick_count++] = figure;
}

static void log_ticks_choose(struct axis *axis)
{
    int first = round_index(axis->low * (1 + 2 * SLACK)) - 1;
    int last = (int)fmax(round_index(axis->high), first + 1);
    int stride = last - first < AXIS_TICKS_MAX - 1 ? 1 : 3 * (1 + (last - first) / 18);
    axis->low = round_number(first);
    axis->high = round_number(last);
    for (int index = first; index <= last; index++)
        if (index % stride == 0)
            tick_add(axis, round_number(index));
}

static void linear_ticks_choose(struct axis *axis)
{
    bool is_whole = axis->kind.unit == AXIS_ORDINAL || axis->kind.unit == AXIS_NINES;
    if (axis->high - axis->low <= fabs(axis->high) * 1e-4 + SLACK) {
        double padding = fmax(fabs(axis->high) * 0.05, axis->kind.unit >= AXIS_FRACTION ? 0.01 : 1);
        axis->low -= axis->low > padding ? padding : 0;
        axis->high += padding;
    }
    double step = round_number(round_index((axis->high - axis->low) / STEPS_MAX));
    if (is_whole) {
        step = fmax(step, 1);
    } else {
        axis->low = floor(axis->low / step + SLACK) * step;
        axis->high = ceil(axis->high / step - SLACK) * step;
    }
    double first = ceil(axis->low / step - SLACK);
    for (int i = 0; i < AXIS_TICKS_MAX && first + i <= axis->high / step + SLACK; i++)
        tick_add(axis, (first + i) * step);
    if (axis->kind.unit == AXIS_NINES && axis->low == 0)
        axis->ticks[0] = log10(2); /* the median says more than the minimum */
}

void axis_choose_ticks(struct axis *axis)
{
    if (!axis->has_figures)
        axis_include(axis, 1);
    if (axis->kind.unit == AXIS_ORDINAL) {
        axis->low -= 0.5;
        axis->high += 0.5;
    }
    if (axis->kind.is_log)
        log_ticks_choose(axis);
    else
        linear_ticks_choose(axis);
}

double axis_percent(const struct axis *axis, double figure)
{
    double share = axis->kind.is_log ? log(figure / axis->low) / log(axis->high / axis->low)
                                     : (figure - axis->low) / (axis->high - axis->low);
    return 100 * fmin(1, fmax(0, share));
}

struct quantity axis_label(const struct axis *axis, double figure)
{
    static const char *const suffixes[][4] = {[AXIS_ORDINAL] = {"", "k", "M", "G"},
                                              [AXIS_NUMBER] = {"", "k", "M", "G"},
                                              [AXIS_RATE] = {"/s", "k/s", "M/s", "G/s"},
                                              [AXIS_NS] = {" ns", " us", " ms", " s"},
                                              [AXIS_BYTES] = {" B", " kB", " MB", " GB"}};
    struct quantity label = {"0"};
    if (axis->kind.unit == AXIS_NINES) {
        snprintf(label.text, sizeof label.text, "p%.10g", 100 - 100 * pow(10, -figure));
    } else if (figure != 0 && axis->kind.unit >= AXIS_FRACTION) {
        snprintf(label.text, sizeof label.text, "%s%g%s",
                 axis->kind.unit != AXIS_FRACTION && figure > 0 ? "+" : "", figure * 100,
                 axis->kind.unit == AXIS_DIFFERENCE ? "pp" : "%");
    } else if (figure != 0) {
        int power = (int)fmin(3, fmax(0, floor(log10(fabs(figure)) / 3 + SLACK)));
        snprintf(label.text, sizeof label.text, "%g%s", figure / pow(1000, power),
                 suffixes[axis->kind.unit][power]);
    }
    return label;
}
