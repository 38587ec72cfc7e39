#include "compare/report/setup.h"

#include <math.h>
#include <string.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/judge/verdict.h"
#include "compare/report/layout.h"
#include "compare/report/report.h"
#include "compare/result/mask.h"

enum {
    LABEL_WIDTH = 12,
    REQUESTS_LISTED = 12
};

/* Writes `value` behind a label, unless it is empty, and empties it. */
static void field_flush(struct text *out, const char *label, struct text *value)
{
    if (value->length)
        layout_line(out, LABEL_WIDTH + 2, "  %-*s%s", LABEL_WIDTH, label, text_string(value));
    text_free(value);
}

void setup_describe_load(const struct plan *plan, struct text *out)
{
    text_format(out, "%s%s, %s connection%s", protocol_name(plan->protocol),
                plan->is_tls ? " over TLS" : "", units_count(plan->connections).text,
                figure_plural(plan->connections));
    if (plan->protocol != PROTOCOL_H1)
        text_format(out, " of %u stream%s", plan->streams, figure_plural(plan->streams));
    if (plan->threads)
        text_format(out, ", %u thread%s", plan->threads, figure_plural(plan->threads));
}

void setup_describe_limit(const struct limit *limit, enum metric metric, struct text *out)
{
    if (limit->has_min)
        text_format(out, "over %s%s", figure_value(metric, limit->min).text,
                    limit->has_max ? " and " : "");
    if (limit->has_max)
        text_format(out, "under %s", figure_value(metric, limit->max).text);
}

static void load_write(const struct plan *plan, struct text *out)
{
    struct text value = {0};
    setup_describe_load(plan, &value);
    if (cpus_count(&plan->driver_cpus)) {
        text_add(&value, "; driver on CPU ");
        cpus_format(&plan->driver_cpus, &value);
    }
    if (cpus_count(&plan->server_cpus)) {
        text_add(&value, "; server on CPU ");
        cpus_format(&plan->server_cpus, &value);
    }
    field_flush(out, "load", &value);
}

static bool time_is_known(uint64_t time_ns)
{
    return time_ns != 0 && time_ns != TIME_AUTO;
}

static void phase_describe(const struct plan *plan, enum phase phase, struct text *out)
{
    const struct phase_plan *own = &plan->phases[phase];
    if (plan->requests)
        text_format(out, "%s request%s ", units_count(plan->requests).text,
                    figure_plural(plan->requests));
    else if (time_is_known(own->duration_ns))
        text_format(out, "%s ", units_time((double)own->duration_ns).text);
    if (phase == PHASE_SATURATION)
        text_add(out, "at saturation");
    else if (plan->rate > 0)
        text_format(out, "at %s", figure_value(METRIC_THROUGHPUT, plan->rate).text);
    else
        text_add(out, "at half the slower arm's throughput");
    if (phase == PHASE_EQUAL_LOAD && plan->arrivals == ARRIVALS_POISSON)
        text_add(out, " (Poisson)");
    if (plan->turns == TURNS_SLICED && time_is_known(own->slice_ns))
        text_format(out, " in slices of %s", units_time((double)own->slice_ns).text);
}

static void rounds_write(const struct plan *plan, size_t arm_count, struct text *out)
{
    struct text value = {0};
    if (time_is_known(plan->warmup_ns))
        text_format(&value, "%s of warm-up", units_time((double)plan->warmup_ns).text);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (!plan->phases[phase].is_run)
            continue;
        text_add(&value, value.length ? ", then " : "");
        phase_describe(plan, phase, &value);
    }
    if (arm_count > 1 && plan->turns != TURNS_SLICED)
        text_add(&value, ", in whole turns");
    if (arm_count > 1 && plan->turns == TURNS_EXCLUSIVE)
        text_add(&value, "; one server is alive at a time");
    if (plan->pause_resting)
        text_add(&value, "; the resting server is paused");
    field_flush(out, arm_count > 1 ? "each arm" : "measure", &value);
    if (arm_count == 1 && plan->rounds <= 1)
        return;

    double round_ns = (double)plan->round_estimate_ns;
    double most_ns = plan->max_time_ns ? (double)plan->max_time_ns : INFINITY;
    if (plan->rounds)
        text_format(&value, "%u", plan->rounds);
    else
        text_format(&value, "%d to %d, until decided", LOOK_FIRST_ROUNDS, LOOK_LAST_ROUNDS);
    text_add(&value, plan->restarts ? ", each a fresh start" : "");
    if (round_ns > 0 && plan->rounds)
        text_format(&value, "; about %s", units_time(fmin(round_ns * plan->rounds, most_ns)).text);
    else if (round_ns > 0)
        text_format(&value, "; a pass takes about %s, the longest %s",
                    units_time(fmin(round_ns * LOOK_PASS_ROUNDS, most_ns)).text,
                    units_time(fmin(round_ns * LOOK_LAST_ROUNDS, most_ns)).text);
    else if (plan->max_time_ns)
        text_format(&value, "; at most %s", units_time(most_ns).text);
    field_flush(out, "rounds", &value);
}

static void rules_write(const struct rules *rules, size_t arm_count, struct text *out)
{
    struct text gates = {0};
    struct text limits = {0};
    struct text traits = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *label = metric_info(metric)->label;
        if (arm_count > 1 && rules->gates[metric].origin != GATE_OFF)
            text_format(&gates, "%s%s %s", gates.length ? ", " : "", label,
                        figure_margin(metric, rules->gates[metric].margin).text);
        if (rules->limits[metric].has_min || rules->limits[metric].has_max) {
            text_format(&limits, "%s%s ", limits.length ? ", " : "", label);
            setup_describe_limit(&rules->limits[metric], metric, &limits);
        }
    }
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (rules->may_differ[trait])
            text_format(&traits, "%s%s", traits.length ? ", " : "", trait_name(trait));
    field_flush(out, "gates", &gates);
    field_flush(out, "limits", &limits);
    field_flush(out, "may differ", &traits);
}

void report_plan(const struct result *result, size_t index, struct text *out)
{
    const struct result_case *source = &result->cases[index];
    if (result->planned_cases > 1)
        layout_line(out, 2, "Plan for case %zu of %u", index + 1, result->planned_cases);
    else
        layout_line(out, 2, "Plan for the %s", source->arm_count > 1 ? "comparison" : "run");
    load_write(&source->plan, out);
    rounds_write(&source->plan, source->arm_count, out);
    if (index == 0)
        rules_write(&source->rules, source->arm_count, out);
}

/* Appends a lead and the user's words without their secrets, unless there are no words. */
static void words_add(struct text *out, const struct mask *mask, const char *lead,
                      const char *words)
{
    if (!words)
        return;
    text_add(out, lead);
    mask_append(mask, MASK_TEXT, words, strlen(words), out);
}

static void arm_write(const struct arm *arm, const struct mask *mask, struct text *out)
{
    struct arena arena = {0};
    struct text value = {0};
    words_add(&value, mask, "", url_public(&arm->url, &arena));
    words_add(&value, mask, " through ", arm->unix_socket ? arm->unix_socket : arm->resolve);
    words_add(&value, mask, ", started by: ", arm->start);
    field_flush(out, arm->name, &value);
    words_add(&value, mask, "built by: ", arm->build);
    field_flush(out, "", &value);
    for (size_t i = 0; i < arm->env.count; i++)
        words_add(&value, mask, i ? ", " : "with the variables ", arm->env.items[i].key);
    field_flush(out, "", &value);
    arena_free(&arena);
}

static void extras_write(const struct scenario *scenario, const struct mask *mask, struct text *out)
{
    static const char *const leads[HOOK_COUNT] = {[HOOK_BEFORE_ROUND] = "before_round: ",
                                                  [HOOK_AFTER_ROUND] = "after_round: ",
                                                  [HOOK_BEFORE_PHASE] = "before_phase: ",
                                                  [HOOK_AFTER_PHASE] = "after_phase: "};
    struct text value = {0};
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
        words_add(&value, mask, leads[hook], scenario->hooks.commands[hook]);
        field_flush(out, "hook", &value);
    }
    words_add(&value, mask, "", scenario->data_path);
    field_flush(out, "data", &value);
    words_add(&value, mask, "", scenario->urls_path);
    field_flush(out, "urls", &value);
}

static void exceptions_write(const struct rules *rules, const struct mask *mask, struct text *out)
{
    struct arena arena = {0};
    for (size_t i = 0; i < rules->exception_count; i++) {
        struct exception shown = rules->exceptions[i];
        shown.when = (struct pairs){0};
        for (size_t k = 0; k < rules->exceptions[i].when.count; k++) {
            struct pair label = rules->exceptions[i].when.items[k];
            pairs_add(&shown.when, &arena, mask_string(mask, MASK_SENTENCE, label.key, &arena),
                      mask_string(mask, MASK_TEXT, label.value, &arena));
        }
        struct text value = {0};
        text_format(&value, "%s ", metric_info(shown.metric)->label);
        exception_describe(&shown, &value);
        words_add(&value, mask, ": ", shown.reason);
        field_flush(out, "exception", &value);
    }
    arena_free(&arena);
}

static void requests_write(const struct scenario *scenario, const struct mask *mask,
                           struct text *out)
{
    double weights = 0;
    for (size_t i = 0; i < scenario->request_count; i++)
        weights += scenario->requests[i].weight;
    struct text value = {0};
    for (size_t i = 0; i < scenario->request_count && i < REQUESTS_LISTED; i++) {
        const struct request *request = &scenario->requests[i];
        words_add(&value, mask, "", request->method);
        words_add(&value, mask, " ", request->path ? request->path : scenario->arms[0].url.path);
        if (request->body)
            text_format(&value, " with a body of %s",
                        units_size((double)request->body_length).text);
        if (scenario->request_count > 1) {
            words_add(&value, mask, " (", request->name);
            text_format(&value, ", %s)", figure_percent(request->weight / weights).text);
        }
        field_flush(out, i ? "" : "requests", &value);
    }
    if (scenario->request_count > REQUESTS_LISTED)
        text_format(&value, "and %zu more", scenario->request_count - REQUESTS_LISTED);
    field_flush(out, "", &value);
}

static void pilot_write(const struct scenario *scenario, struct text *out)
{
    const struct load_settings *load = &scenario->load;
    const struct {
        bool is_open;
        const char *name;
    } choices[] = {
        {load->warmup_ns == TIME_AUTO, "the warm-up"},
        {load->duration_ns == TIME_AUTO && !load->requests, "the duration"},
        {load->rate_mode == RATE_BOTH_PHASES, "the rate"},
        {scenario->experiment.slice_ns == TIME_AUTO && scenario->arm_count > 1, "the slices"},
    };
    struct text value = {0};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].is_open)
            text_format(&value, "%s%s", value.length ? ", " : "chooses ", choices[i].name);
    field_flush(out, "a pilot", &value);
}

void report_check(const struct scenario *scenario, const struct plan *plan, struct text *out)
{
    struct mask mask = {0};
    mask_add_scenario(&mask, scenario);
    layout_line(out, 4, "%s is valid",
                mask_string(&mask, MASK_SENTENCE, scenario->name, &mask.arena));
    struct text hypothesis = {0};
    words_add(&hypothesis, &mask, "", scenario->hypothesis);
    field_flush(out, "hypothesis", &hypothesis);
    for (size_t arm = 0; arm < scenario->arm_count; arm++)
        arm_write(&scenario->arms[arm], &mask, out);
    extras_write(scenario, &mask, out);
    requests_write(scenario, &mask, out);
    load_write(plan, out);
    rounds_write(plan, scenario->arm_count, out);
    rules_write(&scenario->rules, scenario->arm_count, out);
    exceptions_write(&scenario->rules, &mask, out);
    pilot_write(scenario, out);
    mask_free(&mask);
}

/* The length of the field at `start`: a line, and the lines without a label after it. */
static size_t field_length(const char *start)
{
    const char *end = start;
    do {
        end += strcspn(end, "\n");
        end += *end != '\0';
    } while (strspn(end, " ") > 2);
    return (size_t)(end - start);
}

void report_check_changes(const char *previous, const char *current, struct text *out)
{
    struct text changes = {0};
    const char *old = previous;
    const char *field = current;
    while (*field && *old) {
        size_t length = field_length(field);
        size_t old_length = field_length(old);
        if (field == current || length != old_length || memcmp(field, old, length) != 0)
            text_append(&changes, field, length);
        field += length;
        old += old_length;
    }
    /* A field that is gone cannot be shown as a change. */
    text_add(out, *field || *old ? current : text_string(&changes));
    text_free(&changes);
}
