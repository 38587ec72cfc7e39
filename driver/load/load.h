/* The engine that sends real requests, from threads of this process. */
#pragma once

#include "driver/engine/engine.h"

/* The calling thread is the first worker, so with one thread a slice switch wakes nobody. Fails
 * on what is wrong with the settings: TLS files, source addresses, the limit on descriptors. */
struct engine *load_create(const struct engine_spec *spec, struct error *error);
