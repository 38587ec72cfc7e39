#include <stdio.h>

#include "compare/report/report.h"
#include "driver/cli/commands.h"
#include "driver/experiment/experiment.h"

int command_check(const struct invocation *invocation)
{
    int status = EXIT_PASS;
    struct text out = {0};
    for (size_t i = 0; i < invocation->scenario_count; i++) {
        struct plan plan;
        struct error error;
        if (!experiment_check(&invocation->scenarios[i], &plan, &error)) {
            command_complain(&error);
            status = EXIT_USAGE;
            continue;
        }
        text_add(&out, out.length > 0 ? "\n" : "");
        report_check(&invocation->scenarios[i], &plan, &out);
    }
    fputs(text_string(&out), stdout);
    text_free(&out);
    return status;
}
