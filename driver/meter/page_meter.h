/* Reads the page at an arm's `metrics_url`, and finds out how far it can be trusted. */
#pragma once

#include "driver/meter/source.h"

extern const struct meter_source PAGE_METER;
