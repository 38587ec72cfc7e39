/* Asks a server for `ready.path`, over the scenario's own protocol and TLS settings. */
#pragma once

#include "driver/engine/engine.h"

struct probe;

struct probe *probe_create(const struct engine_spec *spec, const struct readiness *ready,
                           struct error *error);
void probe_destroy(struct probe *probe);

/* One request on a new connection. Any 2xx or 3xx status means ready; otherwise `why` says. */
bool probe_ask(struct probe *probe, size_t arm, const struct addresses *addresses, uint16_t port,
               struct error *why);
