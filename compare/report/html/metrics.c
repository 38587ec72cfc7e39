#include <math.h>
#include <string.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/html/sections.h"
#include "compare/report/setup.h"

struct standing {
    enum tone tone;
    const char *word;
};

/* Only a gate speaks of regressions; the rest is description. */
static struct standing metric_standing(const struct metric_judgement *judged)
{
    static const enum tone tones[] = {
        [METRIC_NOT_MEASURED] = TONE_VOID,   [METRIC_REGRESSION] = TONE_BAD,
        [METRIC_IMPROVEMENT] = TONE_GOOD,    [METRIC_WITHIN_MARGIN] = TONE_GOOD,
        [METRIC_INCONCLUSIVE] = TONE_UNSURE, [METRIC_MEASURED] = TONE_PLAIN};
    if (judged->waiver.state == WAIVER_APPLIED)
        return (struct standing){TONE_UNSURE, cells_gate_word(judged)};
    if (judged->is_gated)
        return (struct standing){tones[judged->verdict], cells_gate_word(judged)};
    return (struct standing){TONE_PLAIN, judged->verdict == METRIC_REGRESSION    ? "worse, no gate"
                                         : judged->verdict == METRIC_IMPROVEMENT ? "better, no gate"
                                                                                 : "no gate"};
}

/* No change is in the middle, and there is room for the margin and the interval on either side. */
static struct axis interval_axis(const struct metric_judgement *judged, enum metric metric)
{
    struct axis axis = {.unit = metric == METRIC_ERROR_RATE ? AXIS_DIFFERENCE : AXIS_CHANGE};
    axis_include(&axis, judged->is_gated ? fmax(2.5 * judged->margin, 1e-6) : 0.1);
    axis_include(&axis, fabs(judged->change) * 1.15);
    axis_include(&axis, fabs(judged->low) * 1.15);
    axis_include(&axis, fabs(judged->high) * 1.15);
    axis.low = -axis.high;
    return axis;
}

static void interval_draw(const struct metric_judgement *judged, enum metric metric,
                          struct text *out)
{
    struct axis axis = interval_axis(judged, metric);
    bool is_left_worse = metric_info(metric)->more_is_better;
    markup(out, "<svg aria-hidden='true'><rect class='track' width='100%%' height='24'/>");
    if (judged->is_gated) {
        double change = margin_change(metric, judged->margin);
        double at = axis_percent(&axis, change);
        markup(out,
               "<rect class='beyond' x='%.2f%%' width='%.2f%%' height='24'/>"
               "<line class='margin' x1='%.2f%%' x2='%.2f%%' y2='28'/>"
               "<text class='%s' x='%.2f%%' dx='%s' y='39'>margin %s</text>",
               is_left_worse ? 0 : at, is_left_worse ? at : 100 - at, at, at,
               is_left_worse ? "end" : "start", at, is_left_worse ? "-7" : "7",
               axis_label(&axis, change).text);
    }
    markup(out, "<line class='zero' x1='50%%' x2='50%%' y2='28'/><text x='50%%' y='39'>0</text>");
    if (!isnan(judged->low) && !isnan(judged->high))
        markup(out, "<line class='interval' x1='%.2f%%' x2='%.2f%%' y1='12' y2='12'/>",
               axis_percent(&axis, judged->low), axis_percent(&axis, judged->high));
    markup(out, "<circle class='estimate' cx='%.2f%%' cy='12' r='4.5'/></svg>",
           axis_percent(&axis, judged->change));
}

static void interval_row(const struct subject *subject, enum metric metric, const char *reason,
                         struct text *out)
{
    const struct metric_judgement *judged = &subject->judgement->metrics[metric];
    struct standing standing = metric_standing(judged);
    markup(out,
           "<div class='metric %s' data-metric='%s'><div><b>%s</b><small>%s \u2192 %s</small></div>"
           "<div class='change'><b>%s</b><small>",
           tone_class(standing.tone), metric_info(metric)->name, metric_info(metric)->label,
           subject_figure(subject, metric, ARM_BASELINE).text,
           subject_figure(subject, metric, ARM_CANDIDATE).text,
           figure_change(metric, judged->change).text);
    if (isfinite(judged->change))
        interval_describe(metric, judged->low, judged->high, out);
    markup(out, "</small></div><div class='drawing'>");
    if (isfinite(judged->change))
        interval_draw(judged, metric, out);
    markup(out, "</div><div class='standing'>");
    markup_badge(out, standing.tone, standing.word);
    markup(out, "</div>");
    if (reason)
        markup(out, "<p class='note'>%s</p>", reason);
    if (judged->scope)
        markup(out, "<p class='note'>%s, the worse of the two phases</p>", judged->scope);
    markup(out, "</div>\n");
}

static void interval_rows(const struct subject *subject, bool are_gated, struct text *out)
{
    const char *told = "";
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &subject->judgement->metrics[metric];
        if (judged->is_gated != are_gated || !cells_show_metric(judged, metric))
            continue;
        const char *reason = judged->reason;
        bool is_repeated = reason && strcmp(reason, told) == 0;
        interval_row(subject, metric, is_repeated ? "for the same reason" : reason, out);
        told = reason ? reason : "";
    }
}

void html_intervals(const struct subject *subject, struct text *out)
{
    if (subject->source->arm_count < 2 || subject->judgement->rounds == 0)
        return;
    struct text body = {0};
    interval_rows(subject, true, &body);
    interval_rows(subject, false, &body);
    markup_section(out, "Changes against their margins",
                   "From baseline to candidate. The dot is the change and the bar its interval; "
                   "each row has its own scale. A gate fails when the whole bar lies in the shaded "
                   "part. Rows with no gate only describe.",
                   &body);
}

void html_figures(const struct subject *subject, struct text *out)
{
    if (subject->source->arm_count > 1 || subject->judgement->rounds == 0)
        return;
    markup(out, "<dl class='tiles'>\n");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &subject->judgement->metrics[metric];
        if (cells_show_metric(judged, metric) && judged->verdict == METRIC_MEASURED)
            markup_fact(out, metric_info(metric)->label, subject_figure(subject, metric, 0).text);
    }
    markup(out, "</dl>\n");
}

static void limit_write(const struct subject *subject, enum metric metric, struct text *out)
{
    static const struct standing standings[] = {[TARGET_NONE] = {TONE_VOID, "not measured"},
                                                [TARGET_MET] = {TONE_GOOD, "met"},
                                                [TARGET_MISSED] = {TONE_BAD, "broken"}};
    const struct metric_judgement *judged = &subject->judgement->metrics[metric];
    struct text limit = {0};
    setup_describe_limit(&subject->source->rules.limits[metric], metric, &limit);
    markup(out, "<p class='item'>");
    markup_badge(out, standings[judged->limit_met].tone, standings[judged->limit_met].word);
    markup(out, " <b>%s %s</b>: %s</p>\n", metric_info(metric)->label, text_string(&limit),
           judged->limit_met == TARGET_NONE ? judged->reason
                                            : figure_value(metric, judged->limit_value).text);
    text_free(&limit);
}

static void waiver_write(const struct waiver *waiver, enum metric metric, struct text *out)
{
    bool is_applied = waiver->state == WAIVER_APPLIED;
    struct text terms = {0};
    exception_describe(waiver->exception, &terms);
    markup(out, "<div class='item'>");
    markup_badge(out, is_applied ? TONE_UNSURE : TONE_PLAIN,
                 is_applied ? "applied, and the target is not met" : "not applied");
    markup(out, " <b>%s, %s</b><p>%s</p>", metric_info(metric)->label, text_string(&terms),
           waiver->why);
    if (waiver->exception->reason)
        markup(out, "<p class='note'>Reason: %s</p>", waiver->exception->reason);
    markup(out, "</div>\n");
    text_free(&terms);
}

void html_rules(const struct subject *subject, struct text *out)
{
    struct text limits = {0};
    struct text exceptions = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &subject->judgement->metrics[metric];
        if (judged->has_limit)
            limit_write(subject, metric, &limits);
        if (judged->waiver.exception)
            waiver_write(&judged->waiver, metric, &exceptions);
    }
    markup_section(out, "Exceptions", NULL, &exceptions);
    markup_section(out, "Limits", NULL, &limits);
}
