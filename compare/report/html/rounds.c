#include "compare/report/html/sections.h"

static bool metric_is_charted(const struct metric_judgement *judged, enum metric metric)
{
    if (judged->verdict == METRIC_NOT_MEASURED)
        return false;
    if (metric == METRIC_ERROR_RATE)
        return judged->arms[0].max > 0 || judged->arms[1].max > 0;
    return judged->is_gated || judged->has_limit || metric <= METRIC_CPU_PER_REQUEST;
}

static const char *spread_describe(const struct subject *subject, enum metric metric)
{
    const char *scope = subject->judgement->metrics[metric].scope;
    const char *words =
        scope ? arena_format(subject->arena,
                             "Both phases are drawn together.\nMin / median / max %s", scope)
              : "Min / median / max";
    for (size_t arm = 0; arm < subject->source->arm_count; arm++) {
        const struct metric_arm *figures = &subject->judgement->metrics[metric].arms[arm];
        words = arena_format(subject->arena, "%s\n%s: %s / %s / %s%s", words,
                             subject->source->arms[arm].name,
                             bound_figure(metric, figures->min, false).text,
                             bound_figure(metric, figures->median, false).text,
                             bound_figure(metric, figures->max, false).text,
                             figures->is_lower_bound ? " (lower bounds)" : "");
    }
    return words;
}

static void rounds_chart(const struct subject *subject, enum metric metric, struct text *out)
{
    struct chart chart = subject_chart(subject, metric_info(metric)->label);
    chart.note = spread_describe(subject, metric);
    chart.x = (struct axis){.unit = AXIS_ORDINAL, .title = "round"};
    chart.y.unit = axis_unit_of(metric);
    chart.has_marks = chart.is_paired = true;
    for (size_t arm = 0; arm < subject->source->arm_count; arm++)
        for (size_t i = 0; i < subject->evidence.count; i++)
            chart_add(&chart, arm, (double)i + 1,
                      evidence_read(&subject->evidence, i, arm, metric).value);
    chart_write(&chart, out);
}

void html_rounds(const struct subject *subject, struct text *out)
{
    struct text figures = {0};
    for (enum metric metric = 0; subject->evidence.count > 1 && metric < METRIC_COUNT; metric++)
        if (metric_is_charted(&subject->judgement->metrics[metric], metric))
            rounds_chart(subject, metric, &figures);
    if (subject->source->arm_count > 1)
        chart_section(out, "Paired rounds",
                      "A line ties the two arms of one round. The verdict rests on these gaps, "
                      "not on drift that both arms share. The axes need not start at zero.",
                      &figures);
    else
        chart_section(out, "Rounds", "The axes need not start at zero.", &figures);
}
