/* The settings that must be the same for two results to be comparable. */
#pragma once

#include "scenarios/scenario.h"

/* Those that the option table marks as held fixed, as text, by scenario key and in a fixed order.
 * They hold no ports, seeds or secrets, and are published and fingerprinted. */
struct pairs scenario_held_fixed(const struct scenario *scenario, struct arena *arena);

/* Whether a key of that list is a request's path, the only value in it that is free text. */
bool held_fixed_is_path(const char *key);
