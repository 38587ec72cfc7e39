#include <math.h>

#include "compare/report/html/sections.h"

struct history {
    struct chart throughput, errors, latency;
    bool has_clock; /* older records do not say when a round began */
    bool has_moments;
    uint64_t origin_ns;
};

static struct chart history_chart(const struct subject *subject, const struct history *history,
                                  const char *title, enum axis_unit unit)
{
    struct chart chart = subject_chart(subject, title);
    chart.x = history->has_clock ? (struct axis){.unit = AXIS_NS, .title = "time"}
                                 : (struct axis){.unit = AXIS_ORDINAL, .title = "round"};
    chart.y.unit = unit;
    axis_include(&chart.y, 0);
    chart.has_lines = true;
    chart.has_marks = !history->has_moments;
    return chart;
}

static struct history history_begin(const struct subject *subject, const struct evidence *all)
{
    struct history history = {.origin_ns = UINT64_MAX};
    for (size_t i = 0; i < all->count * ARMS_MAX * PHASE_COUNT; i++) {
        const struct sample *sample = evidence_sample(all, i / PHASE_COUNT / ARMS_MAX,
                                                      i / PHASE_COUNT % ARMS_MAX, i % PHASE_COUNT);
        if (!sample)
            continue;
        history.has_moments |= sample->moment_count > 0;
        history.has_clock |= sample->start_ns > 0 || sample->moment_count > 0;
        if (sample->start_ns < history.origin_ns)
            history.origin_ns = sample->start_ns;
    }
    bool is_paced = all->throughput_phase == PHASE_EQUAL_LOAD;
    history.throughput =
        history_chart(subject, &history,
                      is_paced ? "successes per second" : "throughput at saturation", AXIS_RATE);
    history.errors = history_chart(subject, &history, "error rate", AXIS_FRACTION);
    history.latency = history_chart(subject, &history, "latency of successes", AXIS_NS);
    history.latency.y = (struct axis){.unit = AXIS_NS, .is_log = true};
    history.latency.series[0].name = "mean";
    history.latency.series[1].name = "max";
    return history;
}

static void moments_add(struct history *history, const struct evidence *all, size_t arm,
                        enum phase phase, const struct sample *sample)
{
    double step_ns = (double)sample->moment_ns;
    for (size_t i = 0; i < sample->moment_count; i++) {
        const struct moment *moment = &sample->timeline[i];
        double begin_ns = (double)i * step_ns;
        double length_ns = i + 1 < sample->moment_count
                               ? step_ns
                               : fmin(step_ns, (double)sample->measured_ns - begin_ns);
        double at_ns =
            (double)(sample->start_ns - history->origin_ns) + begin_ns + fmax(length_ns, 0) / 2;
        double ok = (double)moment->ok;
        double failed = (double)moment->failed;
        /* A sliver at the end holds too few requests to give a rate. */
        if (phase == all->throughput_phase && (i == 0 || length_ns >= step_ns / 2))
            chart_add(&history->throughput, arm, at_ns, ok * (double)NS_PER_S / length_ns);
        chart_add(&history->errors, arm, at_ns, failed / (ok + failed));
        if (all->source->arm_count == 1) {
            chart_add(&history->latency, 0, at_ns, (double)moment->latency_sum_ns / ok);
            chart_add(&history->latency, 1, at_ns, (double)moment->latency_max_ns);
        }
    }
    /* Nothing was measured between two turns, so no line joins them. */
    chart_add(&history->throughput, arm, NAN, NAN);
    chart_add(&history->errors, arm, NAN, NAN);
    chart_add(&history->latency, 0, NAN, NAN);
    chart_add(&history->latency, 1, NAN, NAN);
}

static void round_add(struct history *history, const struct evidence *all, size_t index, size_t arm)
{
    double at = NAN;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct sample *sample = evidence_sample(all, index, arm, phase);
        if (sample && sample->moment_count)
            moments_add(history, all, arm, phase, sample);
        else if (sample && isnan(at))
            at = history->has_clock ? (double)(sample->start_ns - history->origin_ns)
                                    : (double)index + 1;
    }
    if (isnan(at))
        return;
    chart_add(&history->throughput, arm, at,
              evidence_read(all, index, arm, METRIC_THROUGHPUT).value);
    chart_add(&history->errors, arm, at, evidence_read(all, index, arm, METRIC_ERROR_RATE).value);
}

void html_timeline(const struct subject *subject, struct text *out)
{
    /* Rounds that were cut short are shown too: they are where things went wrong. */
    const struct result_case *source = subject->source;
    struct evidence all = evidence_gather(source, subject->arena);
    all.count = 0;
    for (size_t i = 0; i < source->round_count; i++)
        if (round_is_counted(source, &source->rounds[i]))
            all.rounds[all.count++] = &source->rounds[i];

    struct history history = history_begin(subject, &all);
    if (all.count < 2 && !history.has_moments)
        return;
    for (size_t arm = 0; arm < source->arm_count; arm++)
        for (size_t i = 0; i < all.count; i++)
            round_add(&history, &all, i, arm);
    struct text figures = {0};
    chart_write(&history.throughput, &figures);
    chart_write(&history.errors, &figures);
    chart_write(&history.latency, &figures);
    const char *note = "One point for each round.";
    if (history.has_moments)
        note = arena_format(
            subject->arena, "Each request counts at the time when it was due.%s",
            source->arm_count > 1
                ? " The arms took turns; both turns are drawn from the start of their phase."
                : "");
    chart_section(out, "Over time", note, &figures);
}
