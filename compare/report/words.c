#include "compare/report/words.h"

#include <ctype.h>
#include <stdio.h>

#include "compare/judge/figure.h"
#include "compare/report/setup.h"

struct quantity words_banner(enum verdict verdict)
{
    struct quantity banner;
    snprintf(banner.text, sizeof banner.text, "%s", verdict_name(verdict));
    for (char *letter = banner.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return banner;
}

struct quantity words_case_banner(const struct judgement *judgement)
{
    return judgement->caution == CAUTION_MANY_ERRORS ? (struct quantity){"ERRORS"}
                                                     : words_banner(judgement->verdict);
}

void words_tally(const struct judgement *judgements, size_t count, struct text *out)
{
    size_t cases[VERDICT_REGRESSION + 1] = {0};
    enum verdict worst = count ? VERDICT_PASS : VERDICT_INVALID;
    size_t cautions[CAUTION_MANY_ERRORS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        cautions[judgements[i].caution]++;
        cases[judgements[i].verdict]++;
        worst = judgements[i].verdict > worst ? judgements[i].verdict : worst;
    }
    bool has_errors = worst == VERDICT_PASS && cautions[CAUTION_MANY_ERRORS];
    text_format(out, "%s: the worst of %zu cases (",
                has_errors ? "ERRORS" : words_banner(worst).text, count);
    for (size_t verdict = COUNT_OF(cases); verdict-- > 0;)
        if (cases[verdict])
            text_format(out, "%s%zu %s", verdict == worst ? "" : ", ", cases[verdict],
                        verdict_name((enum verdict)verdict));
    text_add(out, ")");
    if (cautions[CAUTION_MANY_ERRORS])
        text_format(out, "; many requests failed in %zu", cautions[CAUTION_MANY_ERRORS]);
    if (cautions[CAUTION_LARGE_CHANGE])
        text_format(out, "; something without a gate is much worse in %zu",
                    cautions[CAUTION_LARGE_CHANGE]);
}

void words_load(const struct judgement *judgement, const struct result_case *source,
                struct text *out)
{
    const struct plan *plan = &source->plan;
    setup_describe_load(plan, out);
    /* A pilot that was cut short chose no real rate. */
    bool has_rate = plan->rate > 0 && (!plan->rate_from_pilot || judgement->rounds);
    if (plan->ramp.count)
        text_format(out, ", %zu stage%s averaging %s", plan->ramp.count,
                    figure_plural(plan->ramp.count),
                    figure_value(METRIC_THROUGHPUT, plan->rate).text);
    else if (plan->phases[PHASE_EQUAL_LOAD].is_run && has_rate)
        text_format(out, ", %s %s", source->arm_count > 1 ? "equal load" : "rate",
                    figure_value(METRIC_THROUGHPUT, plan->rate).text);
    text_add(out, "; ");
    if (source->arm_count > 1 || judgement->rounds > 1)
        text_format(out, "%zu round%s in ", judgement->rounds, figure_plural(judgement->rounds));
    text_format(out, "%s%s", units_time((double)source->elapsed_ns).text,
                source->ending == ENDING_MAX_TIME ? " (--max-time)" : "");
}

void words_limit(const struct metric_judgement *judged, const struct limit *limit,
                 enum metric metric, struct text *out)
{
    static const char *const words[] = {
        [TARGET_NONE] = "not measured", [TARGET_MET] = "met", [TARGET_MISSED] = "BROKEN"};
    setup_describe_limit(limit, metric, out);
    text_format(out, ": %s (%s)", words[judged->limit_met],
                judged->limit_met == TARGET_NONE ? judged->reason
                                                 : figure_value(metric, judged->limit_value).text);
}

const char *words_waiver(const struct waiver *waiver)
{
    return waiver->state == WAIVER_APPLIED ? "APPLIED, and the target is not met" : "not applied";
}
