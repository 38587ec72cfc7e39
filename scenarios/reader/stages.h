/* Reads `load.stages`. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

/* The keys of one stage; NULL past the last. */
const struct option *stage_key_at(size_t index);

/* Sets the scenario's ramp, or leaves it empty and adds problems. */
void stages_read(struct builder *builder, const struct option *option, const struct entry *entry);
