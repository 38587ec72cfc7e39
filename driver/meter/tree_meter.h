/* Reads some processes and all their descendants, those that have exited included. */
#pragma once

#include "driver/meter/source.h"

extern const struct meter_source TREE_METER;
