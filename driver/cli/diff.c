#include <string.h>

#include "compare/result/join.h"
#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "driver/cli/stored.h"

static bool run_load(const struct invocation *invocation, struct result *run, const char *path)
{
    if (!stored_load(invocation, run, path))
        return false;
    if (strcmp(run->command, "run") == 0)
        return true;
    struct error error;
    error_set(&error,
              "%s is a result of `%s`, and diff takes two of `run`. It has its own verdict: see "
              "that with `abload report`. To set two builds against each other, use `abload "
              "compare`",
              path, run->command);
    message_complain(invocation, &error);
    return false;
}

static bool diff_make(const struct invocation *invocation, const struct result *runs,
                      struct result *joined)
{
    struct error error;
    if (!result_join(joined, runs, &error)) {
        error_prefix(&error, "cannot compare %s with %s", invocation->result_paths.items[0],
                     invocation->result_paths.items[1]);
        message_complain(invocation, &error);
        return false;
    }
    for (size_t i = 0; i < joined->case_count; i++) {
        joined->cases[i].rules = invocation->scenarios->rules;
        joined->cases[i].diff.has_drift = invocation->drift_text != NULL;
        joined->cases[i].diff.drift = invocation->drift;
    }
    joined->command_line = stored_annotate(invocation, joined);
    return true;
}

int command_diff(const struct invocation *invocation)
{
    struct result runs[ARMS_MAX] = {0};
    struct result joined = {0};
    bool are_loaded = true;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        are_loaded &= run_load(invocation, &runs[arm], invocation->result_paths.items[arm]);
    int status = EXIT_USAGE;
    if (are_loaded && diff_make(invocation, runs, &joined))
        status = stored_publish(invocation, &joined);
    result_free(&joined);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        result_free(&runs[arm]);
    return status;
}
