/* Throughput, errors and latency over time. */
#include <math.h>

#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"

struct time_charts {
    struct chart *throughput, *errors, *latency;
    bool has_clock; /* older records do not say when a round began */
    bool has_moments;
    uint64_t origin_ns;
};

static struct time_charts times_survey(const struct evidence *all)
{
    struct time_charts charts = {.origin_ns = UINT64_MAX};
    for (size_t i = 0; i < all->count * ARMS_MAX * PHASE_COUNT; i++) {
        const struct sample *sample = evidence_sample(all, i / PHASE_COUNT / ARMS_MAX,
                                                      i / PHASE_COUNT % ARMS_MAX, i % PHASE_COUNT);
        if (!sample)
            continue;
        charts.has_moments |= sample->moment_count > 0;
        charts.has_clock |= sample->start_ns > 0 || sample->moment_count > 0;
        if (sample->start_ns < charts.origin_ns)
            charts.origin_ns = sample->start_ns;
    }
    return charts;
}

static struct chart *time_chart_add(struct block *section, const struct result_case *source,
                                    const struct time_charts *charts, const char *title,
                                    enum axis_unit unit)
{
    struct chart_axis x = {charts->has_clock ? AXIS_NS : AXIS_ORDINAL,
                           .title = charts->has_clock ? "time" : "round"};
    struct chart_axis y = {unit, .is_log = unit == AXIS_NS, .has_zero = true};
    struct chart *chart = &arms_chart_add(section, source, title, x, y)->chart;
    chart->has_lines = true;
    chart->has_marks = !charts->has_moments;
    return chart;
}

static void moments_add(const struct time_charts *charts, const struct evidence *all, size_t arm,
                        enum phase phase, const struct sample *sample)
{
    double step_ns = (double)sample->moment_ns;
    /* Only the last moment may be cut short by the end of the turn. */
    double end_ns = fmax((double)sample->measured_ns, (double)(sample->moment_count - 1) * step_ns);
    for (size_t i = 0; i < sample->moment_count; i++) {
        const struct moment *moment = &sample->timeline[i];
        double begin_ns = (double)i * step_ns;
        double length_ns = fmin(step_ns, end_ns - begin_ns);
        double at_ns = (double)(sample->start_ns - charts->origin_ns) + begin_ns + length_ns / 2;
        double ok = (double)moment->ok;
        double failed = (double)moment->failed;
        /* Less than half a moment, at the end, holds too few requests to give a rate. */
        if (phase == all->throughput_phase && (i == 0 || length_ns >= step_ns / 2))
            chart_add(charts->throughput, arm, at_ns, ok * (double)NS_PER_S / length_ns);
        chart_add(charts->errors, arm, at_ns, failed / (ok + failed));
        if (all->source->arm_count == 1) {
            chart_add(charts->latency, 0, at_ns, (double)moment->latency_sum_ns / ok);
            chart_add(charts->latency, 1, at_ns, (double)moment->latency_max_ns);
        }
    }
    /* Nothing was measured between two turns, so no line joins them. */
    chart_add(charts->throughput, arm, NAN, NAN);
    chart_add(charts->errors, arm, NAN, NAN);
    chart_add(charts->latency, 0, NAN, NAN);
    chart_add(charts->latency, 1, NAN, NAN);
}

static void round_add(const struct time_charts *charts, const struct evidence *all, size_t index,
                      size_t arm)
{
    double at = NAN;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct sample *sample = evidence_sample(all, index, arm, phase);
        if (sample && sample->moment_count)
            moments_add(charts, all, arm, phase, sample);
        else if (sample && isnan(at))
            at = charts->has_clock ? (double)(sample->start_ns - charts->origin_ns)
                                   : (double)index + 1;
    }
    if (isnan(at))
        return;
    chart_add(charts->throughput, arm, at, evidence_read(all, index, arm, METRIC_THROUGHPUT).value);
    chart_add(charts->errors, arm, at, evidence_read(all, index, arm, METRIC_ERROR_RATE).value);
}

void section_add_timeline(struct block *answer, const struct case_view *view)
{
    /* Rounds that were cut short are shown too: they are where things went wrong. */
    const struct result_case *source = view->source;
    struct evidence all = evidence_gather(source, answer->arena);
    all.count = 0;
    for (size_t i = 0; i < source->round_count; i++)
        if (round_is_counted(source, &source->rounds[i]))
            all.rounds[all.count++] = &source->rounds[i];

    struct time_charts charts = times_survey(&all);
    if (all.count < 2 && !charts.has_moments)
        return;
    struct block *section =
        block_add_section(answer, "Over time", NULL, "One point for each round.");
    if (charts.has_moments)
        section->text = arena_format(
            answer->arena, "Each request counts at the time when it was due.%s",
            source->arm_count > 1
                ? " The arms took turns; both turns are drawn from the start of their phase."
                : "");
    bool is_paced = all.throughput_phase == PHASE_EQUAL_LOAD;
    charts.throughput =
        time_chart_add(section, source, &charts,
                       is_paced ? "successes per second" : "throughput at saturation", AXIS_RATE);
    charts.errors = time_chart_add(section, source, &charts, "error rate", AXIS_FRACTION);
    charts.latency = time_chart_add(section, source, &charts, "latency of successes", AXIS_NS);
    charts.latency->series[0].name = "mean";
    charts.latency->series[1].name = "max";
    for (size_t arm = 0; arm < source->arm_count; arm++)
        for (size_t i = 0; i < all.count; i++)
            round_add(&charts, &all, i, arm);
}
