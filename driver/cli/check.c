#include <stdio.h>

#include "compare/report/check.h"
#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "driver/experiment/experiment.h"
#include "scenarios/input/problems.h"

int command_check(const struct invocation *invocation)
{
    int status = EXIT_PASS;
    struct text out = {0};
    struct text previous = {0};
    struct text faults = {0};
    struct problems problems = {.lines = &faults}; /* cases that share a fault report it once */
    for (size_t i = 0; i < invocation->scenario_count; i++) {
        struct plan plan;
        struct error error;
        if (!experiment_check(&invocation->scenarios[i], &plan, &error)) {
            problems_add(&problems, (struct place){0}, "%s", error.message);
            status = EXIT_USAGE;
            continue;
        }
        text_add(&out, out.length > 0 ? "\n" : "");
        const struct scenario *scenario = &invocation->scenarios[i];
        struct text current = {0};
        report_check(scenario, &plan, &current);
        bool is_further = i > 0 && scenario->params.count > 0 && scenario[-1].params.count > 0;
        report_check_changes(is_further ? text_string(&previous) : "", text_string(&current), &out);
        text_free(&previous);
        previous = current;
    }
    fputs(text_string(&out), stdout);
    message_write(invocation, text_string(&faults));
    text_free(&faults);
    text_free(&previous);
    text_free(&out);
    return status;
}
