/* All the protocols. */
#pragma once

#include "protocols/protocol.h"

/* NULL if there is none of this name. */
const struct protocol_ops *protocol_find(const char *name);
