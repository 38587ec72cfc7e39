#include "compare/report/capacity.h"

#include <ctype.h>
#include <math.h>

#include "compare/judge/figure.h"
#include "compare/report/layout.h"
#include "compare/report/setup.h"
#include "compare/report/words.h"
#include "compare/result/json.h"

enum {
    LOG_LINES_SHOWN = 10
};

static const char *const outcome_words[] = {
    [ATTEMPT_CEILING] = "closed loop",     [ATTEMPT_MET] = "met",
    [ATTEMPT_MISSED] = "not met",          [ATTEMPT_DRIVER] = "not met",
    [ATTEMPT_INTERRUPTED] = "interrupted", [ATTEMPT_INVALID] = "invalid"};

static struct quantity offered_figure(const struct attempt *attempt)
{
    return isnan(attempt->rate) ? (struct quantity){"max"}
                                : figure_value(METRIC_THROUGHPUT, attempt->rate);
}

static void terms_write(const struct result_case *trial, struct text *out)
{
    struct text terms = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct limit *limit = &trial->rules.limits[metric];
        if (!limit->has_min && !limit->has_max)
            continue;
        text_format(&terms, "%s ", metric_info(metric)->label);
        setup_describe_limit(limit, metric, &terms);
        text_add(&terms, ", ");
    }
    bool has_limits = terms.length > 0;
    if (!trial->rules.limits[METRIC_ERROR_RATE].has_max)
        text_format(&terms, "at most %s errors, ", figure_percent(CAPACITY_ERROR_RATE).text);
    layout_line(out, 4, "  %s: %sthe rate sustained",
                has_limits ? "Limits" : "No limits were given (--limit), so a trial needs",
                text_string(&terms));
    text_free(&terms);
}

static void trials_write(const struct capacity_arm *arm, const struct result *result,
                         struct text *out)
{
    text_format(out, "\n  %8s %8s %10s %8s %12s %12s  %s\n", "rate", "length", "throughput",
                "errors", metric_info(METRIC_LATENCY_P50)->label,
                metric_info(capacity_shown_tail(&arm->first->rules))->label, "outcome");
    for (size_t i = 0; i < arm->attempt_count; i++) {
        const struct attempt *attempt = &arm->attempts[i];
        enum phase phase = isnan(attempt->rate) ? PHASE_SATURATION : PHASE_EQUAL_LOAD;
        uint64_t length_ns = result->cases[attempt->index].plan.phases[phase].duration_ns;
        layout_line(out, 69, "  %8s %8s %10s %8s %12s %12s  %s", offered_figure(attempt).text,
                    units_time((double)length_ns).text,
                    figure_value(METRIC_THROUGHPUT, attempt->throughput).text,
                    figure_percent(attempt->error_rate).text, units_time(attempt->p50_ns).text,
                    units_time(attempt->tail_ns).text,
                    attempt->why ? attempt->why : outcome_words[attempt->outcome]);
    }
}

static void arm_write(const struct capacity_arm *arm, const struct result *result, struct text *out)
{
    struct text load = {0};
    uint64_t elapsed_ns = 0;
    for (size_t i = 0; i < arm->attempt_count; i++)
        elapsed_ns += result->cases[arm->attempts[i].index].elapsed_ns;
    setup_describe_load(&arm->first->plan, &load);
    layout_line(out, 4, "  %s: %s; %zu trial%s in %s", arm->scenario, text_string(&load),
                arm->attempt_count, figure_plural(arm->attempt_count),
                units_time((double)elapsed_ns).text);
    text_free(&load);
    terms_write(arm->first, out);
    trials_write(arm, result, out);
    text_add(out, arm->finding_count ? "\n" : "");
    for (size_t i = 0; i < arm->finding_count; i++) {
        const struct finding *finding = &arm->findings[i];
        layout_line(out, 4, "  %s: %s %s", finding->code, finding->message, finding->next_step);
        if (finding->log_tail)
            layout_quote(out, finding->log_tail, LOG_LINES_SHOWN);
    }
}

void capacity_write_text(const struct result *result, struct text *out)
{
    struct capacity capacity;
    capacity_make(&capacity, result);
    char *banner = arena_string(&capacity.arena, verdict_name(capacity.verdict));
    for (char *letter = banner; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    layout_line(out, 2, "%s: %s", banner, capacity.headline);
    if (capacity.caveat)
        layout_line(out, 0, "%s", capacity.caveat);
    for (size_t i = 0; i < capacity.arm_count; i++) {
        const struct capacity_arm *arm = &capacity.arms[i];
        if (capacity.arm_count > 1) {
            text_add(out, "\n");
            layout_line(out, 2, "%s: %s", arm->name, arm->headline);
        }
        arm_write(arm, result, out);
    }
    if (result->is_rejudged)
        text_format(out, "\n%s\n", WORDS_REJUDGED);
    capacity_free(&capacity);
}

void capacity_write_progress(const struct capacity_arm *arm, struct text *out)
{
    const struct attempt *attempt = &arm->attempts[arm->attempt_count - 1];
    text_format(out, "%s, trial %zu at %s: %s (%s, %s %s, %s errors)\n", arm->name,
                arm->attempt_count, offered_figure(attempt).text, outcome_words[attempt->outcome],
                figure_value(METRIC_THROUGHPUT, attempt->throughput).text,
                metric_info(capacity_shown_tail(&arm->first->rules))->label,
                units_time(attempt->tail_ns).text, figure_percent(attempt->error_rate).text);
}

static json_t *arm_json(const struct capacity_arm *arm)
{
    json_t *trials = json_array();
    for (size_t i = 0; i < arm->attempt_count; i++) {
        const struct attempt *attempt = &arm->attempts[i];
        json_array_append_new(trials,
                              json_pack("{so so ss so}", "case", json_from_unsigned(attempt->index),
                                        "rate", json_from_double(attempt->rate), "outcome",
                                        attempt_outcome_name(attempt->outcome), "why",
                                        json_from_string(attempt->why)));
    }
    json_t *findings = json_array();
    for (size_t i = 0; i < arm->finding_count; i++) {
        const struct finding *finding = &arm->findings[i];
        json_array_append_new(findings, json_pack("{ss so so so}", "code", finding->code, "message",
                                                  json_from_string(finding->message), "next_step",
                                                  json_from_string(finding->next_step), "log_tail",
                                                  json_from_string(finding->log_tail)));
    }
    json_t *json = json_object();
    json_put(json, "scenario", json_from_string(arm->scenario));
    json_put(json, "arm", json_from_string(arm->name));
    json_put(json, "verdict", json_string(verdict_name(arm->verdict)));
    json_put(json, "headline", json_from_string(arm->headline));
    json_put(json, "rate", json_from_double(arm->rate));
    json_put(json, "bracket",
             json_pack("[oo]", json_from_double(arm->rate), json_from_double(arm->missed_rate)));
    json_put(json, "limited_by", json_from_string(arm->why_missed));
    json_put(json, "confirmed", json_boolean(arm->is_confirmed));
    json_put(json, "driver_limited", json_boolean(arm->is_driver_limited));
    json_put(json, "complete", json_boolean(arm->is_complete));
    json_put(json, "findings", findings);
    json_put(json, "trials", trials);
    return json;
}

void capacity_fill_json(const struct result *result, json_t *json)
{
    struct capacity capacity;
    capacity_make(&capacity, result);
    json_t *arms = json_array();
    for (size_t i = 0; i < capacity.arm_count; i++)
        json_array_append_new(arms, arm_json(&capacity.arms[i]));
    json_put(json, "complete", json_boolean(capacity.is_complete));
    json_put(json, "capacity",
             json_pack("{so so so}", "headline", json_from_string(capacity.headline), "caveat",
                       json_from_string(capacity.caveat), "arms", arms));
    capacity_free(&capacity);
}
