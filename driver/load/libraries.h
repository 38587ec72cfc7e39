/* The libraries that carry the load, since their versions bear on its cost. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"

/* Name to version. */
struct pairs libraries_list(struct arena *arena);
