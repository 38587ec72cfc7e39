/* Splits a command into words, as bash would, or cmd.exe if it is written for that. It runs and
 * expands nothing: a variable becomes a mark. */
#pragma once

#include "scenarios/import/marked.h"

struct shell_command {
    struct strings words;
    const char *input; /* a here-document, or NULL */
    const char *fault; /* why it cannot be used, or NULL */
};

/* Reads the command at `text`, and returns where the next may start. What it is piped into, and
 * where its output goes, are passed over. */
const char *shell_command_read(struct shell_command *command, const char *text,
                               struct arena *arena);
