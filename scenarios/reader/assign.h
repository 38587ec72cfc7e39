/* Sets options from what was written: defaults, a file's values and flags. Whatever is wrong
 * becomes a problem. `owner` is always the struct of the option's scope. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

/* Every option of a scope that has a default; every flag of a scope that was given. */
void assign_defaults(struct builder *builder, enum option_scope scope, void *owner);
void assign_flags(struct builder *builder, enum option_scope scope, void *owner);

/* One option, from what was written at `place`. */
void assign_node(struct builder *builder, const struct option *option, void *owner,
                 const struct node *value, struct place place);
void assign_text(struct builder *builder, const struct option *option, void *owner,
                 const char *text, struct place place);

/* Each entry of a map that has its own table of keys. `what` names the map, as "a stage". */
void assign_map(struct builder *builder, const struct option *(*key_at)(size_t), void *owner,
                const struct node *map, const char *what);

/* Adds a request with its defaults. The first call allocates all `capacity`, so none moves. */
struct request *assign_new_request(struct builder *builder, size_t capacity);

/* Of the flags for requests, only -H applies to the set-up. */
void assign_header_flags(struct builder *builder, struct request *request);
