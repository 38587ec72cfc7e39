/* Prints a scenario that is made from another tool's file. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "scenarios/import/import.h"

int command_import(const struct invocation *invocation)
{
    struct text scenario = {0}, messages = {0};
    bool is_done =
        import_file(invocation->import_path, invocation->import_url, &scenario, &messages);
    if (is_done && (fputs(text_string(&scenario), stdout) == EOF || fflush(stdout) != 0)) {
        text_format(&messages, "abload: cannot write the scenario: %s\n", strerror(errno));
        is_done = false;
    }
    message_write(invocation, text_string(&messages));
    text_free(&scenario);
    text_free(&messages);
    return is_done ? EXIT_PASS : EXIT_USAGE;
}
