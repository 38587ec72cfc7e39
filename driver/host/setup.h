/* The scenario's `setup`, which a server gets once it is ready. */
#pragma once

#include "driver/host/local_state.h"

/* Makes `outcome`, which is that of a ready server, say how it went. */
void setup_send(struct local_host *local, size_t arm, uint64_t deadline_ns,
                struct start_outcome *outcome);

/* Appends a server's text without what its set-up captured. */
void setup_mask(const struct local_server *server, const struct text *text, struct text *out);
