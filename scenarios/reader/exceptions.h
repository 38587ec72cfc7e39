/* A scenario's `exceptions`: bounded waivers of single gates. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/reader/builder.h"

/* The keys of an item, all required but `when`; NULL past the last. */
const struct option *exception_key_at(size_t index);

/* Call once the gates are final, since only a gated metric can have an exception. */
void exceptions_read(struct builder *builder, const struct entry *entry);

/* So many of those keys, from the first, cannot be left out. */
enum {
    EXCEPTION_KEYS_NEEDED = 5
};
