#include "compare/report/check.h"

#include <string.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/report/setup.h"
#include "compare/report/write/layout.h"
#include "compare/result/mask.h"

enum {
    REQUESTS_LISTED = 12
};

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
    setup_flush_field(out, arm->name, &value);
    words_add(&value, mask, "built by: ", arm->build);
    setup_flush_field(out, "", &value);
    for (size_t i = 0; i < arm->env.count; i++)
        words_add(&value, mask, i ? ", " : "with the variables ", arm->env.items[i].key);
    setup_flush_field(out, "", &value);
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
        setup_flush_field(out, "hook", &value);
    }
    words_add(&value, mask, "", scenario->data_path);
    setup_flush_field(out, "data", &value);
    words_add(&value, mask, "", scenario->urls_path);
    setup_flush_field(out, "urls", &value);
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
        shown.approved_by = mask_string(mask, MASK_TEXT, shown.approved_by, &arena);
        shown.issue = mask_string(mask, MASK_TEXT, shown.issue, &arena);
        struct text value = {0};
        text_format(&value, "%s ", metric_info(shown.metric)->label);
        exception_describe(&shown, &value);
        words_add(&value, mask, ": ", shown.reason);
        setup_flush_field(out, "exception", &value);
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
        setup_flush_field(out, i ? "" : "requests", &value);
    }
    if (scenario->request_count > REQUESTS_LISTED)
        text_format(&value, "and %zu more", scenario->request_count - REQUESTS_LISTED);
    setup_flush_field(out, "", &value);
}

static void steps_write(const struct request *steps, size_t count, const struct mask *mask,
                        struct text *out)
{
    for (size_t i = 0; i < count && i < REQUESTS_LISTED; i++)
        words_add(out, mask, i ? ", then " : "", steps[i].name);
    if (count > REQUESTS_LISTED)
        text_format(out, ", and %zu more", count - REQUESTS_LISTED);
}

static void journeys_write(const struct scenario *scenario, const struct mask *mask,
                           struct text *out)
{
    struct text value = {0};
    for (size_t i = 0; i < scenario->journey_count && i < REQUESTS_LISTED; i++) {
        const struct journey *journey = &scenario->journeys[i];
        double share = scenario_request_share(scenario, journey->first_step + 1) *
                       scenario_steps_per_journey(scenario);
        words_add(&value, mask, "", journey->name);
        if (scenario->journey_count > 1)
            text_format(&value, " (%s)", figure_percent(share).text);
        text_add(&value, ": ");
        steps_write(&scenario->requests[journey->first_step], journey->step_count, mask, &value);
        setup_flush_field(out, i ? "" : "journeys", &value);
    }
    if (scenario->journey_count > REQUESTS_LISTED)
        text_format(&value, "and %zu more", scenario->journey_count - REQUESTS_LISTED);
    setup_flush_field(out, "", &value);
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
    setup_flush_field(out, "a pilot", &value);
}

void report_check(const struct scenario *scenario, const struct plan *plan, struct text *out)
{
    struct mask mask = {0};
    mask_add_scenario(&mask, scenario);
    layout_line(out, 4, "%s is valid",
                mask_string(&mask, MASK_SENTENCE, scenario->name, &mask.arena));
    struct text hypothesis = {0};
    words_add(&hypothesis, &mask, "", scenario->hypothesis);
    setup_flush_field(out, "hypothesis", &hypothesis);
    for (size_t arm = 0; arm < scenario->arm_count; arm++)
        arm_write(&scenario->arms[arm], &mask, out);
    extras_write(scenario, &mask, out);
    struct text setup = {0};
    steps_write(scenario->setup, scenario->setup_count, &mask, &setup);
    setup_flush_field(out, "set-up", &setup);
    (scenario->journey_count ? journeys_write : requests_write)(scenario, &mask, out);
    setup_write_load(plan, out);
    setup_write_rounds(plan, scenario->arm_count, out);
    struct strings names = {0};
    for (size_t i = 0; i < scenario->request_count; i++)
        strings_add(&names, &mask.arena,
                    mask_string(&mask, MASK_SENTENCE, scenario->requests[i].name, &mask.arena));
    setup_write_rules(&scenario->rules, &names, scenario->arm_count, out);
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
