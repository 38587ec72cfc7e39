#include "compare/result/parts.h"

#include <stdio.h>
#include <string.h>

#include "scenarios/base/memory.h"
#include "scenarios/metric.h"

/* The value at a path such as "plan.rounds"; NULL if it is missing or null. */
static const json_t *part_find(const json_t *json, const char *path)
{
    for (const char *at = path; *at; at += *at != '\0') {
        size_t length = strcspn(at, ".");
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)length, at);
        json = json_object_get(json, key);
        at += length;
    }
    return json_is_null(json) ? NULL : json;
}

/* `rules` leaves out what is off, so only a case's `metrics` can show that a rule was lost. */
static bool rules_check(const json_t *source, const char *metric, struct error *error)
{
    static const struct {
        const char *judged, *group, *stored;
    } rules[] = {
        {"margin", "gates", "origin"},
        {"limit.min", "limits", "has_min"},
        {"limit.max", "limits", "has_max"},
    };
    const json_t *judged = json_object_get(part_find(source, "metrics"), metric);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const json_t *group = part_find(part_find(source, "rules"), rules[i].group);
        if (part_find(judged, rules[i].judged) &&
            !part_find(json_object_get(group, metric), rules[i].stored))
            return error_set(error, "rules.%s.%s: it is missing, though the case was judged by it",
                             rules[i].group, metric);
    }
    return true;
}

static bool case_check(const json_t *source, struct error *error)
{
    /* Every release has written these, even when they were empty. */
    static const char *const needed[] = {"rules",
                                         "ending",
                                         "request_names",
                                         "held_fixed",
                                         "plan.rounds",
                                         "plan.phases.saturation.is_run",
                                         "plan.phases.equal_load.is_run"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!part_find(source, needed[i]))
            return error_set(error, "%s: it is missing", needed[i]);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!rules_check(source, metric_info(metric)->name, error))
            return false;
    return true;
}

bool parts_check(const json_t *result, struct error *error)
{
    const json_t *cases = part_find(result, "cases");
    const json_t *planned = part_find(result, "planned_cases");
    if (!planned)
        return error_set(error, "planned_cases: it is missing");
    if (json_integer_value(planned) > (json_int_t)json_array_size(cases))
        return error_set(error, "cases: it has %zu of %" JSON_INTEGER_FORMAT,
                         json_array_size(cases), json_integer_value(planned));
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (!case_check(json_array_get(cases, i), error))
            return error_set(error, "cases[%zu].%s", i, error->message);
    return true;
}
