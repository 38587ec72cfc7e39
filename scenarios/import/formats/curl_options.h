/* What the options of one curl command ask for. */
#pragma once

#include "scenarios/import/draft.h"
#include "scenarios/import/formats/shell.h"

/* Adds a request for each of its URLs, and a note for each option that has no counterpart. */
void curl_command_add(const struct shell_command *command, struct position position,
                      struct draft *draft, struct arena *arena);
