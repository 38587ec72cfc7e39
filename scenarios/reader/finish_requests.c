#include <string.h>
#include <strings.h>

#include "scenarios/reader/finish.h"

/* The length is always sent, so a header that repeats it is dropped. */
static void content_length_drop(struct builder *builder, struct request *request)
{
    struct pairs *headers = &request->headers;
    const char *length = arena_format(builder->arena, "%zu", request->body_length);
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        struct pair header = headers->items[i];
        if (strcasecmp(header.key, "Content-Length") != 0)
            headers->items[kept++] = header;
        else if (request->body && !request->is_body_verbatim && strstr(request->body, "${"))
            problems_add(builder->problems, builder_place(builder, header.key, NULL),
                         "Content-Length follows the body's templates; leave the header out");
        else if (strcmp(header.value, length) != 0 && !builder_is_refused(builder, &request->body))
            problems_add(builder->problems, builder_place(builder, header.key, NULL),
                         "Content-Length is %s but the body has %s bytes; leave the header out",
                         header.value, length);
    }
    headers->count = kept;
}

static bool name_is_taken(const struct scenario *scenario, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (scenario->requests[i].name && strcmp(scenario->requests[i].name, name) == 0)
            return true;
    return false;
}

static void name_choose(struct builder *builder, size_t index)
{
    const struct scenario *scenario = builder->scenario;
    struct request *request = &scenario->requests[index];
    if (request->name) {
        if (name_is_taken(scenario, index, request->name))
            problems_add(builder->problems, builder_place(builder, &request->name, NULL),
                         "two requests are named \"%s\"", request->name);
        return;
    }
    const char *name = request->method;
    if (request->path)
        name = arena_format(builder->arena, "%s %.*s", name, (int)strcspn(request->path, "?"),
                            request->path);
    for (size_t number = index + 1; name_is_taken(scenario, scenario->request_count, name);)
        name = arena_format(builder->arena, "%s #%zu", name, number);
    request->name = name;
}

static void rules_gather(struct builder *builder, size_t index)
{
    const struct request *request = &builder->scenario->requests[index];
    struct rules *rules = &builder->scenario->rules;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (request->gates[metric].origin == GATE_OFF && !limit_is_set(&request->limits[metric]))
            continue;
        rules->named =
            arena_extend(builder->arena, rules->named, rules->named_count, sizeof *rules->named);
        rules->named[rules->named_count++] = (struct metric_rule){
            metric, (uint32_t)index + 1, request->gates[metric], request->limits[metric]};
    }
}

void finish_requests(struct builder *builder)
{
    for (size_t i = 0; i < builder->scenario->request_count; i++) {
        struct request *request = &builder->scenario->requests[i];
        if (!request->method)
            request->method = request->body ? "POST" : "GET";
        if (request->expected_body && strcmp(request->method, "HEAD") == 0)
            problems_add(builder->problems, builder_place(builder, &request->expected_body, NULL),
                         "a reply to HEAD has no body to expect");
        content_length_drop(builder, request);
        rules_gather(builder, i);
    }
}

void finish_request_names(struct builder *builder)
{
    for (size_t i = 0; i < builder->scenario->request_count; i++)
        name_choose(builder, i);
}
