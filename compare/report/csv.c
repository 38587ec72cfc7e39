#include "compare/report/csv.h"

#include <math.h>
#include <string.h>

#include "compare/judge/judgement.h"
#include "compare/result/schema.h"
#include "scenarios/base/units.h"

static const char header[] =
    "case,case_verdict,design,rejudged,metric,unit,baseline,candidate,target,lower_bound,rounds,"
    "change,interval_low,interval_high,margin,verdict,target_met,excepted,"
    "limit_min,limit_max,limit_value,limit_met,reason\r\n";

/* A spreadsheet runs a cell that starts like a formula, even a quoted one. */
static void words_write(const char *words, struct text *out)
{
    struct text printable = {0};
    text_add_printable(&printable, words, strlen(words));
    const char *at = text_string(&printable);
    char first = at[strspn(at, " \t")];
    text_add(out, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *at; at++)
        text_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(out, "\"");
    text_free(&printable);
}

static void number_write(double number, struct text *out)
{
    text_add(out, ",");
    if (isfinite(number))
        text_format(out, fabs(number) >= 1e7 ? "%.0f" : "%.7g", number);
}

static void value_write(enum metric metric, double value, struct text *out)
{
    number_write(metric_info(metric)->unit == UNIT_NS ? value / NS_PER_US : value, out);
}

static const char *target_word(enum target target)
{
    static const char *const words[] = {
        [TARGET_NONE] = "", [TARGET_MET] = "true", [TARGET_MISSED] = "false"};
    return words[target];
}

static void arms_write(const struct result_case *source, const struct metric_judgement *judged,
                       enum metric metric, struct text *out)
{
    bool is_run = source->arm_count == 1;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        value_write(metric, is_run ? NAN : judged->arms[arm].value, out);
    value_write(metric, is_run ? judged->arms[0].value : NAN, out);
    text_add(out, ",");
    for (size_t arm = 0; arm < source->arm_count; arm++)
        if (judged->arms[arm].is_lower_bound)
            text_format(out, "%s%s", arm && judged->arms[0].is_lower_bound ? " " : "",
                        schema_arm_name(source, arm));
}

static void metric_write(const struct result_case *source, const struct metric_judgement *judged,
                         enum metric metric, struct text *out)
{
    static const char *const units[] = {[UNIT_PER_SECOND] = "1/s",
                                        [UNIT_FRACTION] = "fraction",
                                        [UNIT_NS] = "us",
                                        [UNIT_BYTES] = "bytes"};
    const struct limit *limit = &source->rules.limits[metric];
    text_format(out, ",%s,%s", metric_info(metric)->name, units[metric_info(metric)->unit]);
    arms_write(source, judged, metric, out);
    text_format(out, ",%zu", judged->rounds);
    number_write(judged->change, out);
    number_write(judged->low, out);
    number_write(judged->high, out);
    number_write(judged->margin, out);
    text_format(out, ",%s,%s,%s", metric_verdict_name(judged->verdict),
                target_word(judged->target_met),
                judged->waiver.state == WAIVER_APPLIED ? "true" : "false");
    value_write(metric, limit->has_min ? limit->min : NAN, out);
    value_write(metric, limit->has_max ? limit->max : NAN, out);
    value_write(metric, judged->limit_value, out);
    text_format(out, ",%s,", target_word(judged->limit_met));
    if (judged->reason)
        words_write(judged->reason, out);
}

static const char *design_name(const struct result_case *source)
{
    if (source->arm_count == 1)
        return "single";
    return source->diff.is_unpaired ? "unpaired" : "paired";
}

void report_csv(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    text_add(out, header);
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *source = &result->cases[i];
        const struct judgement *judgement = &assessment->cases[i];
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            words_write(source->name, out);
            text_format(out, ",%s,%s,%s", verdict_name(judgement->verdict), design_name(source),
                        result->is_rejudged ? "true" : "false");
            metric_write(source, &judgement->metrics[metric], metric, out);
            text_add(out, "\r\n");
        }
    }
}
