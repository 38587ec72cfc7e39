#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "driver/cli/capacity.h"
#include "driver/cli/commands.h"
#include "driver/cli/fixture.h"
#include "driver/cli/message.h"
#include "driver/cli/progress.h"
#include "driver/cli/publish.h"
#include "driver/cli/stop.h"

/* A fault in the last case must not show only after the first has run for ten minutes. */
static bool measure_check(const struct invocation *invocation)
{
    bool is_sound = publish_check(invocation);
    for (size_t i = 0; i < invocation->scenario_count; i++) {
        struct plan plan;
        struct error error;
        if (!experiment_check(&invocation->scenarios[i], &plan, &error)) {
            message_complain(invocation, &error);
            is_sound = false;
        }
    }
    return is_sound;
}

int command_measure(const struct invocation *invocation)
{
    if (!measure_check(invocation))
        return EXIT_USAGE;
    int stop_descriptor = stop_open();
    if (stop_descriptor < 0) {
        struct error error;
        error_set(&error, "cannot watch for signals: %s", strerror(errno));
        message_complain(invocation, &error);
        return EXIT_USAGE;
    }
    struct result result;
    enum command command = invocation->scenarios[0].arm_count > 1 ? COMMAND_COMPARE : COMMAND_RUN;
    bool is_search = invocation->command == COMMAND_CAPACITY;
    if (is_search)
        experiment_open_result(&result, command_name(COMMAND_CAPACITY), capacity_room(invocation));
    else
        experiment_open_result(&result, command_name(command), invocation->scenario_count);
    const struct observer *observer =
        invocation->quiet ? &progress_quiet_observer : &progress_observer;
    struct error no_fixture; /* only scenarios that name it will miss it */
    fixture_export(&no_fixture);
    struct builds builds = {0};
    for (size_t i = 0; i < invocation->scenario_count; i++)
        builds_run(&builds, &invocation->scenarios[i], stop_descriptor, observer);
    if (is_search)
        capacity_measure(invocation, &builds, &result, stop_descriptor);
    /* After a stop, each further case ends at once, and is recorded as interrupted. */
    for (size_t i = 0; !is_search && i < invocation->scenario_count; i++)
        experiment_run(&invocation->scenarios[i], &builds, &result, stop_descriptor, observer);
    builds_free(&builds);
    if (!invocation->quiet) {
        progress_end();
        fputc('\n', stderr);
    }

    publish_redact(invocation, &result);
    struct assessment assessment = assessment_make(&result);
    /* Files first, safe from a second signal; a pipe may block, so then one must get through. */
    bool is_written = publish_write(invocation, &assessment, false);
    int signal_number = stop_signal();
    stop_close(stop_descriptor);
    is_written &= publish_write(invocation, &assessment, true);

    int status = publish_status(invocation, &assessment);
    assessment_free(&assessment);
    result_free(&result);
    if (signal_number != 0)
        return EXIT_SIGNALLED + signal_number;
    return status == EXIT_PASS && !is_written ? EXIT_INVALID : status;
}
