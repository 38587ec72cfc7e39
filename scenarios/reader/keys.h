/* A scenario file's keys, looked up in the option table. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

/* COMMAND_RUN for a file with a target, and COMMAND_COMPARE for one with a baseline or candidate.
 * One with neither is of the kind that `command` asks for. COMMAND_COUNT, with a problem, if it is
 * no scenario, is of another version, or does not suit the command. */
enum command keys_kind(const struct node *root, const struct invocation *invocation,
                       struct problems *problems);

/* Sets all that the file has but `exceptions`, which need the final gates. */
void keys_read(struct builder *builder, const struct node *root);

/* Reads the keys of one item of a list of requests. */
void keys_read_request(struct builder *builder, struct request *request, const struct entry *item);
