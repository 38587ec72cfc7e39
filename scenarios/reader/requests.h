/* A scenario's lists of requests: `setup`, and `requests` or `journeys`. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

void requests_read(struct builder *builder, const struct node *root);

/* The keys of a journey beside its `steps`; NULL past the last. */
const struct option *journey_key_at(size_t index);
