#include <math.h>
#include <stdio.h>

#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/html/sections.h"

enum tone verdict_tone(enum verdict verdict)
{
    static const enum tone tones[] = {[VERDICT_PASS] = TONE_GOOD,
                                      [VERDICT_INCONCLUSIVE] = TONE_UNSURE,
                                      [VERDICT_INVALID] = TONE_VOID,
                                      [VERDICT_REGRESSION] = TONE_BAD};
    return tones[verdict];
}

struct quantity bound_figure(enum metric metric, double value, bool is_lower_bound)
{
    struct quantity figure = {"-"};
    if (isfinite(value))
        snprintf(figure.text, sizeof figure.text, "%s%.27s", is_lower_bound ? "\u2265" : "",
                 figure_value(metric, value).text);
    return figure;
}

struct quantity subject_figure(const struct subject *subject, enum metric metric, size_t arm)
{
    const struct metric_arm *figures = &subject->judgement->metrics[metric].arms[arm];
    return bound_figure(metric, figures->value, figures->is_lower_bound);
}

void subject_badge(const struct subject *subject, struct text *out)
{
    const struct judgement *judgement = subject->judgement;
    markup_badge(out, judgement->caution ? TONE_UNSURE : verdict_tone(judgement->verdict),
                 cells_case_word(judgement));
}

struct chart subject_chart(const struct subject *subject, const char *title)
{
    struct chart chart = {.arena = subject->arena, .title = title};
    for (size_t arm = 0; subject->source->arm_count > 1 && arm < ARMS_MAX; arm++)
        chart.series[arm].name = subject->source->arms[arm].name;
    return chart;
}

double margin_change(enum metric metric, double margin)
{
    return metric_info(metric)->more_is_better ? -margin : margin;
}

void interval_describe(enum metric metric, double low, double high, struct text *out)
{
    if (isfinite(low) && isfinite(high))
        markup(out, "%s to %s", figure_change(metric, low).text, figure_change(metric, high).text);
    else if (isfinite(low))
        markup(out, "%s or more", figure_change(metric, low).text);
    else if (isfinite(high))
        markup(out, "%s or less", figure_change(metric, high).text);
    else
        markup(out, "no interval");
}
