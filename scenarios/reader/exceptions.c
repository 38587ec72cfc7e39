#include "scenarios/reader/exceptions.h"

#include <string.h>
#include <time.h>

#include "scenarios/base/units.h"
#include "scenarios/reader/assign.h"
#include "scenarios/reader/value.h"

enum {
    EXCEPTIONS_MAX = 100
};

/* An item is first read as text, since its ceiling's unit depends on a metric that may follow. */
struct written {
    const char *metric, *margin, *max_increase, *expires, *reason, *approved_by, *issue, *artifact;
    struct pairs when;
};

#define KEY(name, kind) .key = #name, .type = (kind), OPTION_FIELD(struct written, name)

static const struct option keys[] = {
    {KEY(metric, TYPE_TEXT), .help = "the gated metric"},
    {KEY(margin, TYPE_TEXT), .help = "the relative ceiling, such as 25%"},
    {KEY(max_increase, TYPE_TEXT), .help = "the absolute ceiling, such as 30us"},
    {KEY(expires, TYPE_TEXT), .help = "its last day, as YYYY-MM-DD"},
    {KEY(reason, TYPE_TEXT), .help = "why it is accepted"},
    {KEY(when, TYPE_PAIRS), .help = "labels that must all match"},
    {KEY(approved_by, TYPE_TEXT), .help = "who accepted it"},
    {KEY(issue, TYPE_TEXT), .help = "where it is tracked"},
    {KEY(artifact, TYPE_TEXT), .help = "the SHA-256 or commit of the one candidate that it covers"},
};

const struct option *exception_key_at(size_t index)
{
    return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

static bool metric_read(const struct builder *builder, const char *name, enum metric *metric,
                        struct error *error)
{
    *metric = metric_named(name);
    if (*metric == METRIC_COUNT)
        return metric_refuse(name, builder->arena, error);
    if (*metric == METRIC_ERROR_RATE)
        return error_set(error, "errors are never waived, so error_rate can have no exception");
    const struct rules *rules = &builder->scenario->rules;
    return rules->gates[*metric].origin != GATE_OFF || builder_is_refused(builder, rules->gates) ||
           error_set(error, "%s has no gate to waive; add one under `gates`", name);
}

static bool margin_read(const char *text, double *margin, struct error *error)
{
    if (strcasestr(text, "pp"))
        return error_set(error, "takes a relative margin such as 25%%");
    return units_parse_fraction(text, margin, error);
}

/* Parses the date and prints it again: the text differs unless it is a real YYYY-MM-DD. */
static bool date_check(const char *text, struct error *error)
{
    struct tm day = {0};
    char again[sizeof "YYYY-MM-DD"];
    bool is_date = strptime(text, "%Y-%m-%d", &day) && timegm(&day) != -1 &&
                   strftime(again, sizeof again, "%Y-%m-%d", &day) == sizeof again - 1 &&
                   strcmp(again, text) == 0;
    return is_date || error_set(error, "\"%s\" is not a real date written as YYYY-MM-DD", text);
}

static bool artifact_read(const char *text, const char **digits, struct error *error)
{
    *digits = text + (strncmp(text, "sha256:", strlen("sha256:")) == 0 ? strlen("sha256:") : 0);
    size_t length = strspn(*digits, "0123456789abcdefABCDEF");
    return (length >= 7 && length <= 64 && !(*digits)[length]) ||
           error_set(error, "takes a SHA-256 or a commit, or its first 7 hex digits or more");
}

static struct exception written_parse(struct builder *builder, const struct written *written)
{
    struct exception exception = {.metric = METRIC_COUNT,
                                  .when = written->when,
                                  .expires = written->expires,
                                  .reason = written->reason,
                                  .approved_by = written->approved_by,
                                  .issue = written->issue};
    struct error error;
    if (written->metric && !metric_read(builder, written->metric, &exception.metric, &error))
        builder_refuse(builder, &written->metric, &error);
    if (written->margin && !margin_read(written->margin, &exception.margin, &error))
        builder_refuse(builder, &written->margin, &error);
    if (written->max_increase && exception.metric != METRIC_COUNT &&
        exception.metric != METRIC_ERROR_RATE &&
        !bound_parse(metric_info(exception.metric)->unit, written->max_increase,
                     &exception.max_increase, &error))
        builder_refuse(builder, &written->max_increase, &error);
    if (written->expires && !date_check(written->expires, &error))
        builder_refuse(builder, &written->expires, &error);
    if (written->artifact && !artifact_read(written->artifact, &exception.artifact, &error))
        builder_refuse(builder, &written->artifact, &error);
    return exception;
}

static struct exception item_read(struct builder *builder, const struct entry *item)
{
    struct written *written = arena_allocate(builder->arena, 1, sizeof *written);
    const struct node *map = item->value;
    assign_map(builder, exception_key_at, written, map, "an exception");
    for (size_t i = 0; i < EXCEPTION_KEYS_NEEDED; i++)
        if (!node_entry(map, keys[i].key))
            problems_add(builder->problems, item->place, "an exception needs `%s`: %s", keys[i].key,
                         keys[i].help);
    return written_parse(builder, written);
}

void exceptions_read(struct builder *builder, const struct entry *entry)
{
    const struct node *list = entry->value;
    struct rules *rules = &builder->scenario->rules;
    if (list->kind == NODE_EMPTY)
        return;
    if (builder->kind == COMMAND_RUN) {
        problems_add(builder->problems, entry->place,
                     "exceptions waive gates, which need a baseline and a candidate to compare");
        return;
    }
    if (list->kind != NODE_LIST || list->count > EXCEPTIONS_MAX) {
        problems_add(
            builder->problems, entry->place,
            "exceptions: expected a list of up to %d items such as \"- metric: cpu_total\"",
            EXCEPTIONS_MAX);
        return;
    }
    builder->layer = LAYER_FILE;
    rules->exceptions = arena_allocate(builder->arena, list->count + 1, sizeof *rules->exceptions);
    for (size_t i = 0; i < list->count; i++)
        rules->exceptions[rules->exception_count++] = item_read(builder, &list->entries[i]);
}
