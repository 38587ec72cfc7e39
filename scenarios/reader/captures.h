/* A request's `capture`: names, each with the place of its value in the reply. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

/* The keys of one capture; NULL past the last. */
const struct option *capture_key_at(size_t index);

void captures_read(struct builder *builder, struct captures *captures, const struct entry *entry);
