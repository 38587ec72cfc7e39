/* Hooks on the local host. What one leaves running is kept until the case ends. */
#pragma once

#include "driver/host/local_state.h"

/* See run_hook in host.h. After a stop, a hook gets only a few seconds. */
bool jobs_run_hook(struct server_host *host, size_t arm, struct hook_call call, struct error *how,
                   struct text *output);

/* Ends whatever the hooks have left running. */
void jobs_close(struct local_host *local);
