#include "scenarios/reader/variables.h"

#include <string.h>

#include "scenarios/input/problems.h"
#include "scenarios/input/reference.h"

static bool steps_capture(const struct request *steps, size_t count, size_t variable)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < steps[i].captures.count; k++)
            if (steps[i].captures.items[k].variable == variable)
                return true;
    return false;
}

static bool variable_is_set(const struct scenario *scenario, const struct request *request,
                            size_t variable)
{
    const struct request *first = request - request->position;
    return steps_capture(first, request->position, variable) ||
           (first != scenario->setup &&
            steps_capture(scenario->setup, scenario->setup_count, variable));
}

/* The count of variables if there is no such one. */
static size_t variable_named(const struct variables *variables, const char *name, size_t length)
{
    size_t i = 0;
    while (i < variables->count && (strlen(variables->items[i].name) != length ||
                                    memcmp(variables->items[i].name, name, length) != 0))
        i++;
    return i;
}

bool variable_lookup(const struct scenario *scenario, const struct request *request,
                     const char *name, size_t *variable, struct error *error)
{
    const struct variables *variables = &scenario->variables;
    *variable = variable_named(variables, name, strlen(name));
    if (*variable < variables->count)
        return variable_is_set(scenario, request, *variable) ||
               error_set(error,
                         "${var:%s} is not captured before this request: that takes `setup`, or an "
                         "earlier step of the same journey",
                         name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < variables->count; i++)
        suggestion_offer(&suggestion, variables->items[i].name);
    return error_set(error, "${var:%s}: no `capture` has that name%s", name,
                     suggestion_hint(&suggestion, "", "").text);
}

bool variable_is_awaited(const struct scenario *scenario, const struct request *request,
                         const char *text)
{
    const char *end = text + strlen(text);
    for (struct reference found = {.end = text};
         (found = reference_find(found.end, end, "${var:")).end;) {
        size_t variable = variable_named(&scenario->variables, found.name, found.name_length);
        if (variable < scenario->variables.count && !variable_is_set(scenario, request, variable))
            return true;
    }
    return false;
}
